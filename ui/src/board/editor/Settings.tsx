import type { Project } from "../../api/protocol";
import { Button, ChoiceField } from "../../components";
import { usableModels, useModels } from "../../models/store";
import { BudgetFields } from "./BudgetFields";
import type { Form } from "./form";

export interface FormProps {
  project: Project;
  form: Form;
  edit: (change: Partial<Form>) => void;
}

function usually(value: string | null): string {
  return value ? `Default (${value})` : "Default";
}

function GateField({ project, form, edit }: FormProps) {
  const gate = form.gate ?? project.gate ?? "";
  const offered = project.gate ?? project.suggestedGate;
  return (
    <>
      <label className="field">
        Gate: a command that has to pass
        <input
          className="input mono"
          placeholder="None"
          spellCheck={false}
          value={gate}
          onChange={({ target }) => edit({ gate: target.value })}
        />
      </label>
      {offered && gate !== offered && (
        <Button small className="card-suggestion" onClick={() => edit({ gate: offered })}>
          Use <code className="truncate">{offered}</code>
        </Button>
      )}
    </>
  );
}

const SCOPE = [
  { key: "files", label: "May edit only", placeholder: "Everything" },
  { key: "context", label: "Reads first", placeholder: "" },
  { key: "readOnly", label: "Never edits", placeholder: "" },
] as const;

/** How a card is run. */
export function Settings({ project, form, edit }: FormProps) {
  const models = usableModels(useModels((state) => state.providers));
  return (
    <>
      <h3 className="side-heading">How it runs</h3>
      <div className="fields card-pair">
        <ChoiceField
          label="Agent"
          value={form.agent}
          empty={usually(project.agent)}
          options={project.agents.map(({ name }) => name)}
          onChange={(agent) => edit({ agent })}
        />
        <ChoiceField
          label="Model"
          value={form.model}
          empty={usually(project.model)}
          options={models.map(({ id }) => id)}
          onChange={(model) => edit({ model })}
        />
      </div>
      <ChoiceField
        label="Loop"
        value={form.loop}
        empty="None"
        options={project.loops.map(({ name }) => name)}
        onChange={(loop) => edit({ loop })}
      />
      {(project.workspaces.length > 0 || form.workspace) && (
        <ChoiceField
          label="Workspace"
          value={form.workspace}
          empty="Board default"
          options={project.workspaces.map(({ name }) => name)}
          onChange={(workspace) => edit({ workspace })}
        />
      )}
      <GateField project={project} form={form} edit={edit} />
      <BudgetFields budget={form} onChange={edit} />
      <h3 className="side-heading">Scope: a path or a pattern on each line</h3>
      {SCOPE.map(({ key, label, placeholder }) => (
        <label key={key} className="field">
          {label}
          <textarea
            className="input mono"
            rows={Math.min(8, form[key].split("\n").length)}
            placeholder={placeholder}
            spellCheck={false}
            value={form[key]}
            onChange={({ target }) => edit({ [key]: target.value })}
          />
        </label>
      ))}
    </>
  );
}
