import { ClipboardList, Eye, Pencil } from "lucide-react";
import { useState } from "react";
import { Button } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { Markdown } from "../markdown/Markdown";
import { createPersistedStore, withEntry } from "../shell/persisted";
import { AskFrame, type Answering } from "./AskFrame";
import { Refusal } from "./Refusal";

/** Edited plans by the ask's id, so that an edit survives switching chats. */
const useEdits = createPersistedStore<{ byAsk: Record<string, string> }>("plans", { byAsk: {} });

function setEdit(id: string, text: string | undefined) {
  useEdits.setState(({ byAsk }) => ({ byAsk: withEntry(byAsk, id, text) }));
}

function describeEdit(path: string, text: string): string {
  return `I edited the plan. Start from my version, which is not in ${path} yet:\n<plan>\n${text}\n</plan>`;
}

interface PlanAskProps extends Answering {
  id: string;
  path: string;
  proposed: string;
}

export function PlanAsk({ id, path, proposed, answer, busy, unsent, setUnsent }: PlanAskProps) {
  const text = useEdits(({ byAsk }) => byAsk[id]) ?? proposed;
  const [editing, setEditing] = useState(false);
  const canAccept = !busy && text.trim() !== "";
  // Another agent's plan is only text, with no steps that Porthole can read.
  const isFile = path.startsWith(".porthole/");

  const forgetEdit = () => setEdit(id, undefined);
  const accept = (asCards: boolean) => answer({ type: "plan", text, asCards }, forgetEdit);

  function askForChanges(comment: string | null) {
    const edit = text !== proposed && describeEdit(path, text);
    const reason = [comment, edit].filter(Boolean).join("\n\n") || null;
    answer({ type: "refuse", reason }, forgetEdit);
  }

  const toggle = (
    <Button small icon={editing ? Eye : Pencil} onClick={() => setEditing(!editing)}>
      {editing ? "Preview" : "Edit"}
    </Button>
  );
  return (
    <AskFrame icon={ClipboardList} title="Carry out this plan?" badge={toggle}>
      {editing ? (
        <textarea
          className="input mono plan-text"
          aria-label="The plan"
          autoFocus
          rows={14}
          value={text}
          onChange={({ target }) => setEdit(id, target.value)}
        />
      ) : (
        <div className="plan-text" tabIndex={0}>
          <Markdown text={text} />
        </div>
      )}
      {isFile && (
        <p className="muted small">
          It is saved in <code>{path}</code>. Its steps become todos, or cards that run one after
          the other.
        </p>
      )}
      {unsent.reason !== undefined ? (
        <Refusal
          onRefuse={askForChanges}
          busy={busy}
          reason={unsent.reason}
          onChange={(reason) => setUnsent({ reason })}
        />
      ) : (
        <div className="row wrap" onClickCapture={ignoreSecondClick}>
          <Button variant="primary" disabled={!canAccept} onClick={() => accept(false)}>
            Accept and start
          </Button>
          {isFile && (
            <Button disabled={!canAccept} onClick={() => accept(true)}>
              Make cards
            </Button>
          )}
          <Button disabled={busy} onClick={() => setUnsent({ reason: "" })}>
            Ask for changes
          </Button>
        </div>
      )}
    </AskFrame>
  );
}
