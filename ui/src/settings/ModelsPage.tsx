import type { Project } from "../api/protocol";
import { Notice } from "../components";
import { useAction } from "../lib/useAction";
import { Providers } from "../models/Providers";
import { setDefaults, usableModels, useModels } from "../models/store";
import { ModelAbilities } from "./ModelAbilities";
import { Section } from "./Section";

function DefaultModel({ current }: { current: string | null }) {
  const found = usableModels(useModels((state) => state.providers)).map(({ id }) => id);
  const { run, failure } = useAction();
  if (found.length === 0) return null;
  return (
    <Section title="Default model" about="New chats start with it, unless a project names its own.">
      <select
        className="input"
        aria-label="Default model"
        value={current ?? ""}
        onChange={({ target: { value } }) => run(() => setDefaults({ model: value }))}
      >
        {!found.includes(current ?? "") && (
          <option value={current ?? ""} disabled>
            {current ?? "First available"}
          </option>
        )}
        {found.map((id) => (
          <option key={id}>{id}</option>
        ))}
      </select>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
    </Section>
  );
}

export function ModelsPage({ project }: { project?: Project }) {
  return (
    <div className="stack roomy">
      <Section
        title="Providers"
        about="Local servers, and API keys in environment variables, are detected automatically."
      >
        <Providers />
      </Section>
      {project && <DefaultModel current={project.model} />}
      <ModelAbilities usual={project?.model} />
    </div>
  );
}
