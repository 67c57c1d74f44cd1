import { useState, type FormEvent } from "react";
import type { ModelInfo, SetModelAbilities } from "../api/protocol";
import { Button, CheckField, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { setModelAbilities, usableModels, useModels } from "../models/store";
import { Section } from "./Section";

/** The engine refuses a smaller window, and counts tokens in 32 bits. */
const WINDOW = { min: 4096, max: 100_000_000 };

function AbilitiesForm({ model }: { model: ModelInfo }) {
  const [edits, setEdits] = useState<{ context?: string; vision?: boolean }>({});
  const { run, busy, failure } = useAction();
  const { context = String(model.context), vision = model.vision } = edits;
  const isChanged = Number(context) !== model.context || vision !== model.vision;

  function write(abilities: Omit<SetModelAbilities, "model">) {
    run(async () => {
      await setModelAbilities({ model: model.id, ...abilities });
      setEdits({});
    });
  }

  function save(event: FormEvent) {
    event.preventDefault();
    write({ context: Number(context), vision });
  }

  return (
    <form className="stack" onSubmit={save}>
      <div className="fields">
        <label className="field">
          Context window, in tokens
          <input
            className="input"
            type="number"
            required
            {...WINDOW}
            value={context}
            onChange={({ target }) => setEdits({ ...edits, context: target.value })}
          />
        </label>
        <Button type="submit" disabled={busy || !isChanged}>
          Save
        </Button>
        <Button variant="quiet" disabled={busy} onClick={() => write({})}>
          Use what is detected
        </Button>
      </div>
      <CheckField
        label="Sees images, such as screenshots"
        checked={vision}
        onChange={(checked) => setEdits({ ...edits, vision: checked })}
      />
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </form>
  );
}

export function ModelAbilities({ usual }: { usual?: string | null }) {
  const providers = useModels((state) => state.providers);
  // Another agent decides for itself what its model is sent.
  const models = usableModels(providers).filter(({ id }) => !id.startsWith("acp/"));
  const [chosen, setChosen] = useState(usual);
  const model = models.find(({ id }) => id === chosen) ?? models[0];
  if (!model) return null;
  return (
    <Section
      title="Context window and vision"
      about="Correct these where a model’s server does not tell them, or tells them wrong."
    >
      <select
        className="input"
        aria-label="Model to correct"
        value={model.id}
        onChange={({ target }) => setChosen(target.value)}
      >
        {models.map(({ id }) => (
          <option key={id}>{id}</option>
        ))}
      </select>
      <AbilitiesForm key={model.id} model={model} />
    </Section>
  );
}
