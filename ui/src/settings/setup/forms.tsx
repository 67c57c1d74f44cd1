import { ArrowUp, Plus } from "lucide-react";
import type { LoopStep } from "../../api/protocol";
import {
  Button,
  CheckField,
  ChoiceField,
  DeleteButton,
  IconButton,
  TextField,
} from "../../components";
import { useRequest } from "../../lib/useRequest";
import { usableModels, useModels } from "../../models/store";
import type { Fields } from "./patch";

export interface FormProps {
  project: string;
  fields: Fields;
  edit: (change: Fields) => void;
}

/** The value and the handler of a field that holds text. An empty one is left out. */
function bound({ fields, edit }: Omit<FormProps, "project">, key: string) {
  const value = fields[key];
  return {
    value: typeof value === "string" ? value : "",
    onChange: (text: string) => edit({ [key]: text || undefined }),
  };
}

function ModelField(form: Omit<FormProps, "project">) {
  const models = usableModels(useModels((state) => state.providers)).map(({ id }) => id);
  return (
    <ChoiceField label="Model" empty="The chat’s" options={models} {...bound(form, "model")} />
  );
}

export function AgentForm(form: FormProps) {
  return (
    <>
      <TextField label="When to use it" {...bound(form, "description")} />
      <div className="fields">
        <ChoiceField
          label="Chosen for a chat (primary), or started by an agent (subagent)"
          empty="Default (all)"
          options={["primary", "subagent", "all"]}
          {...bound(form, "mode")}
        />
        <ModelField {...form} />
      </div>
      <TextField rows={10} label="System prompt" {...bound(form, "prompt")} />
    </>
  );
}

export function SkillForm(form: FormProps) {
  return (
    <>
      <TextField required label="When to load it" {...bound(form, "description")} />
      <TextField rows={13} label="Instructions, in Markdown" {...bound(form, "content")} />
    </>
  );
}

function useNames(project: string, kind: "agent" | "skill"): string[] {
  return useRequest("setup.list", { project, kind }).reply?.map(({ name }) => name) ?? [];
}

const BLANK_STEP: LoopStep = { name: "", prompt: "", review: false };

export function LoopForm(form: FormProps) {
  const agents = useNames(form.project, "agent");
  const skills = useNames(form.project, "skill");
  const steps = (form.fields.steps as LoopStep[] | undefined) ?? [BLANK_STEP];
  const splice = (start: number, count: number, ...added: LoopStep[]) =>
    form.edit({ steps: steps.toSpliced(start, count, ...added) });

  return (
    <>
      <TextField label="Description" {...bound(form, "description")} />
      {steps.map((step, index) => {
        const edit = (change: Fields) => splice(index, 1, { ...step, ...change });
        const stepForm = { fields: step, edit };
        const earlier = steps[index - 1];
        return (
          <div
            key={index}
            className="card page-item form"
            role="group"
            aria-label={`Step ${index + 1}`}
          >
            <div className="fields">
              <TextField required label={`Step ${index + 1}`} {...bound(stepForm, "name")} />
              {earlier && (
                <IconButton
                  icon={ArrowUp}
                  label="Move up"
                  onClick={() => splice(index - 1, 2, step, earlier)}
                />
              )}
              <DeleteButton label="Remove the step" onClick={() => splice(index, 1)} />
            </div>
            <TextField required rows={2} label="Prompt" {...bound(stepForm, "prompt")} />
            <div className="fields">
              <ChoiceField
                label="Agent"
                empty="The chat’s"
                options={agents}
                {...bound(stepForm, "agent")}
              />
              <ChoiceField
                label="Skill"
                empty="None"
                options={skills}
                {...bound(stepForm, "skill")}
              />
              <ModelField {...stepForm} />
            </div>
            <CheckField
              label="A fresh reviewer has to pass this step"
              checked={step.review}
              onChange={(review) => edit({ review })}
            />
          </div>
        );
      })}
      <Button icon={Plus} onClick={() => splice(steps.length, 0, BLANK_STEP)}>
        Add a step
      </Button>
    </>
  );
}

/** A section is edited as the JSON text that `fields.json` holds. */
export function SectionForm(form: FormProps) {
  return (
    <TextField
      mono
      rows={12}
      label="Its value in this project’s porthole.json, as JSON"
      placeholder="Not set"
      {...bound(form, "json")}
    />
  );
}
