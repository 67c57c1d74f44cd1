import type { Project } from "../api/protocol";
import { Notice } from "../components";
import { Providers } from "../models/Providers";
import { usableModels, useModels } from "../models/store";
import { ModelAbilities } from "./ModelAbilities";
import { Section } from "./Section";
import { useDefaults } from "./useDefaults";

function DefaultModel({ inProject }: { inProject: string | null }) {
  const found = usableModels(useModels((state) => state.providers)).map(({ id }) => id);
  const { defaults, change, failure } = useDefaults(`${inProject} ${found.length}`);
  if (found.length === 0 || !defaults) return null;
  const current = defaults.model;
  return (
    <Section title="Default model" about="New chats start with it, unless a project names its own.">
      <select
        className="input"
        aria-label="Default model"
        value={current ?? ""}
        onChange={({ target: { value } }) => change({ model: value })}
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
      {inProject && inProject !== current && (
        <Notice>{`In this project new chats start with \`${inProject}\`, since its own config wins.`}</Notice>
      )}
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
      {project && <DefaultModel inProject={project.model} />}
      <ModelAbilities usual={project?.model} />
    </div>
  );
}
