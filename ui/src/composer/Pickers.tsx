import { Download, Plug, Shield } from "lucide-react";
import type { TurnOptions } from "../api/protocol";
import { MenuItem, MenuSeparator, Picker } from "../components";
import { choose } from "../drafts/store";
import { capitalise } from "../lib/words";
import { isGuest, useMissingAdapters } from "../models/guests";
import { PRESETS } from "../models/presets";
import { usableModels, useModels } from "../models/store";
import { showOverlay, showSettings } from "../shell/overlay";
import type { Target } from "../transcript/target";
import { choosePreset } from "./preset";

/** A provider can have hundreds of models. The palette searches them all. */
const MODELS_IN_MENU = 30;
/** Every model has these variants, besides those that its config names. */
const EFFORTS = ["low", "medium", "high", "max"];

/** The model that the next prompt goes to. */
export function useChosenModel({ project, choices }: Target): string | undefined {
  const first = useModels(({ providers }) => usableModels(providers)[0]?.id);
  return choices.model ?? project.model ?? first;
}

export function Pickers({ target }: { target: Target }) {
  const { project, choices, draftKey } = target;
  const models = usableModels(useModels((state) => state.providers));
  const agent = choices.agent ?? project.agent;
  const model = useChosenModel(target);
  const preset = choices.preset ?? project.preset;
  const named = models.find(({ id }) => id === model)?.variants ?? [];
  const variants = [...new Set([...named, ...EFFORTS])];
  const guests = models.filter(({ id }) => isGuest(id));
  const listed = [...models.filter(({ id }) => !isGuest(id)).slice(0, MODELS_IN_MENU), ...guests];
  const missingAdapters = useMissingAdapters();
  const pick = (change: TurnOptions) => () => choose(draftKey, change);

  return (
    <>
      <Picker name="Agent" value={capitalise(agent)}>
        {project.agents.map(({ name, description }) => (
          <MenuItem
            key={name}
            detail={description}
            checked={name === agent}
            onSelect={pick({ agent: name })}
          >
            {capitalise(name)}
          </MenuItem>
        ))}
      </Picker>
      <Picker
        name="Model"
        value={[model ?? "No model", choices.variant].filter(Boolean).join(" · ")}
      >
        {listed.map(({ id }) => (
          <MenuItem
            key={id}
            detail={isGuest(id) ? "Another agent, with its own sign-in" : undefined}
            checked={id === model}
            onSelect={pick({ model: id, variant: null })}
          >
            {id}
          </MenuItem>
        ))}
        {missingAdapters.map(({ name, title }) => (
          <MenuItem key={name} icon={Download} onSelect={() => showSettings("models")}>
            Set up {title}…
          </MenuItem>
        ))}
        {model && (
          <>
            <MenuSeparator />
            {[null, ...variants].map((variant) => (
              <MenuItem
                key={variant}
                checked={variant === (choices.variant ?? null)}
                onSelect={pick({ variant })}
              >
                Thinking: {variant ?? "as configured"}
              </MenuItem>
            ))}
          </>
        )}
        {models.length > 0 && <MenuSeparator />}
        {models.length > listed.length && (
          <MenuItem onSelect={() => showOverlay({ type: "palette", query: "Use model " })}>
            Search all {models.length} models…
          </MenuItem>
        )}
        <MenuItem icon={Plug} onSelect={() => showSettings("models")}>
          Connect a model…
        </MenuItem>
      </Picker>
      <Picker name="Approvals" value={capitalise(preset)} icon={Shield}>
        {PRESETS.map(({ id, detail }) => (
          <MenuItem
            key={id}
            detail={detail}
            checked={id === preset}
            onSelect={() => choosePreset(project, draftKey, id)}
          >
            {capitalise(id)}
          </MenuItem>
        ))}
      </Picker>
    </>
  );
}
