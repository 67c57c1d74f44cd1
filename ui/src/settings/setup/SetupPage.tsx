import { Plus } from "lucide-react";
import { useState } from "react";
import type { FileDiff, ConfigEntry, ConfigEntryKind } from "../../api/protocol";
import { Badge, Button, Loading, Notice } from "../../components";
import { Diff } from "../../diff/Diff";
import { useRequest } from "../../lib/useRequest";
import { refreshProject } from "../../projects/store";
import { Section } from "../Section";
import { SetupEditor } from "./SetupEditor";

const DIFF_LINES = 30;

const HEADINGS: Record<ConfigEntryKind, { title: string; about: string }> = {
  agent: { title: "Agents", about: "Each has a system prompt, a model and rules of its own." },
  skill: { title: "Skills", about: "Instructions that an agent loads when a task calls for them." },
  loop: { title: "Loops", about: "Workflows of several steps, for a chat, a card or a routine." },
  section: { title: "Config", about: "The sections of this project’s porthole.json." },
};

function Entry({ kind, entry }: { kind: ConfigEntryKind; entry: ConfigEntry }) {
  const isSet = JSON.stringify(entry.value) !== "null";
  return (
    <>
      <span className="grow">
        {entry.name}
        <span className="menu-detail truncate">{entry.description}</span>
      </span>
      {kind === "section" ? (
        isSet && <Badge tone="accent">set</Badge>
      ) : (
        <span className="rule-source muted small truncate">{entry.source}</span>
      )}
    </>
  );
}

export function SetupPage({ project, kind }: { project: string; kind: ConfigEntryKind }) {
  const { reply: entries, failure, reload } = useRequest("setup.list", { project, kind });
  const [open, setOpen] = useState<{ entry?: ConfigEntry }>();
  const [saved, setSaved] = useState<FileDiff>();

  function close(change?: FileDiff) {
    setOpen(undefined);
    setSaved(change);
    reload();
    void refreshProject();
  }

  if (open) return <SetupEditor project={project} kind={kind} entry={open.entry} onClose={close} />;
  return (
    <Section {...HEADINGS[kind]}>
      {saved && <Diff file={saved} lines={DIFF_LINES} />}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {!entries && !failure && <Loading>Reading the project’s files…</Loading>}
      {entries?.length === 0 && <p className="muted">There are none yet.</p>}
      {entries && entries.length > 0 && (
        <ul className="card setup-entries">
          {entries.map((entry) => (
            <li key={entry.name}>
              <button type="button" className="list-button row" onClick={() => setOpen({ entry })}>
                <Entry kind={kind} entry={entry} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {kind !== "section" && (
        <div className="row">
          <Button icon={Plus} onClick={() => setOpen({})}>
            New {kind}
          </Button>
        </div>
      )}
    </Section>
  );
}
