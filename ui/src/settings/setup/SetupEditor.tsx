import { ArrowLeft } from "lucide-react";
import { useState, type FormEvent } from "react";
import { request } from "../../api/client";
import type { FileDiff, ConfigChange, ConfigEntry, ConfigEntryKind } from "../../api/protocol";
import { Button, Confirm, IconButton, Notice, TextField } from "../../components";
import { useAction } from "../../lib/useAction";
import { createPersistedStore, withEntry } from "../../shell/persisted";
import { AgentForm, LoopForm, SectionForm, SkillForm } from "./forms";
import { isObject, patchBetween, type Fields } from "./patch";

const FORMS = { agent: AgentForm, skill: SkillForm, loop: LoopForm, section: SectionForm };

/** What was typed and not saved, by project, kind and name. */
const useEdits = createPersistedStore<{ byKey: Record<string, Fields> }>("setup", { byKey: {} });

function fieldsOf(kind: ConfigEntryKind, entry: ConfigEntry | undefined): Fields {
  const value = entry?.value ?? null;
  if (kind === "section") return { json: value === null ? "" : JSON.stringify(value, null, 2) };
  return isObject(value) ? value : {};
}

function parseSection(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new Error(`That is not JSON (${String(error)}). Strings need double quotes.`, {
      cause: error,
    });
  }
}

function changeOf(
  kind: ConfigEntryKind,
  entry: ConfigEntry | undefined,
  fields: Fields,
): ConfigChange {
  const { name: typedName, json, ...value } = fields;
  if (!entry)
    return { kind, name: typeof typedName === "string" ? typedName : "", action: "create", value };
  const { name } = entry;
  if (kind !== "section")
    return { kind, name, action: "update", value: patchBetween(entry.value, value) };
  if (typeof json !== "string" || !json.trim())
    return { kind, name, action: "delete", value: null };
  return { kind, name, action: "update", value: patchBetween(entry.value, parseSection(json)) };
}

interface SetupEditorProps {
  project: string;
  kind: ConfigEntryKind;
  /** Absent when creating one. */
  entry?: ConfigEntry;
  onClose: (change?: FileDiff) => void;
}

export function SetupEditor({ project, kind, entry, onClose }: SetupEditorProps) {
  const key = `${project} ${kind} ${entry?.name ?? ""}`;
  const edited = useEdits(({ byKey }) => byKey[key]);
  const fields = edited ?? fieldsOf(kind, entry);
  const [isDeleting, setDeleting] = useState(false);
  const { run, busy, failure } = useAction();
  const keep = (kept?: Fields) =>
    useEdits.setState(({ byKey }) => ({ byKey: withEntry(byKey, key, kept) }));
  const edit = (change: Fields) => keep({ ...fields, ...change });
  const isReadOnly = entry?.editable === false;
  const Form = FORMS[kind];

  async function apply(change: () => ConfigChange) {
    const diff = await request("setup.change", { project, change: change() });
    keep(undefined);
    onClose(diff);
  }

  function save(event: FormEvent) {
    event.preventDefault();
    run(() => apply(() => changeOf(kind, entry, fields)));
  }

  return (
    <form className="form" onSubmit={save}>
      <div className="row">
        <IconButton autoFocus icon={ArrowLeft} label="Back to the list" onClick={() => onClose()} />
        <h3 className="truncate grow">{entry?.name ?? `New ${kind}`}</h3>
        <span className="muted small truncate">{entry?.source}</span>
      </div>
      {kind === "section" && <p className="muted small">{entry?.description}</p>}
      {isReadOnly && (
        <Notice>
          It is read-only here: Porthole writes only this project’s `porthole.json` and
          `.porthole/`.
        </Notice>
      )}
      <fieldset className="form" disabled={isReadOnly}>
        {!entry && (
          <TextField
            required
            label="Name"
            value={typeof fields.name === "string" ? fields.name : ""}
            onChange={(name) => edit({ name })}
          />
        )}
        <Form project={project} fields={fields} edit={edit} />
      </fieldset>
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {!isReadOnly && (
        <div className="form-actions row">
          {entry && kind !== "section" && (
            <Button variant="danger" onClick={() => setDeleting(true)}>
              Delete…
            </Button>
          )}
          <Button disabled={!edited} onClick={() => keep(undefined)}>
            Discard changes
          </Button>
          <Button type="submit" variant="primary" busy={busy} disabled={!edited}>
            Save
          </Button>
        </div>
      )}
      {isDeleting && entry && (
        <Confirm
          title={`Delete the ${kind} ${entry.name}?`}
          verb="Delete"
          action={() => apply(() => ({ kind, name: entry.name, action: "delete", value: null }))}
          onClose={() => setDeleting(false)}
        >
          It is removed from {entry.source}.
        </Confirm>
      )}
    </form>
  );
}
