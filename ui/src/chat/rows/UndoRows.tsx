import { Redo2, Undo2 } from "lucide-react";
import { SkippedNotice } from "../../changes/SkippedFiles";
import { Button, reportError } from "../../components";
import { count, relativeTo } from "../../lib/words";
import { redoTurn } from "../../transcript/actions";
import { useChat } from "../../transcript/store";
import type { Entry } from "../../transcript/transcript";

interface Props<Type> {
  project: string;
  row: Extract<Entry, { type: Type }>;
}

export function UndoneRow({ project, row: { seq, scope, changes } }: Props<"undone">) {
  const session = useChat((chat) => chat.transcript.redoable === seq && chat.session);
  const files = count(changes.files.length, "file");
  const said = {
    both: `Undid the conversation and ${files}`,
    files: `Undid the changes to ${files}`,
    conversation: "Undid the conversation, and kept the files",
  };
  return (
    <div className="stack">
      <div className="marker row">
        <Undo2 size={14} />
        <span className="grow">{said[scope]}</span>
        {session && (
          <Button small icon={Redo2} onClick={() => void redoTurn(session).catch(reportError)}>
            Redo
          </Button>
        )}
      </div>
      <SkippedNotice project={project} files={changes.skipped} />
    </div>
  );
}

export function RestoredRow({ project, row: { path, byPerson, changes } }: Props<"restored">) {
  return (
    <div className="stack">
      {byPerson && changes.files.length > 0 && (
        <div className="marker row">
          <Redo2 size={14} />
          You restored {count(changes.files.length, "file")}
        </div>
      )}
      {path && changes.files.length > 0 && (
        <div className="marker row">
          <Undo2 size={14} />
          You reverted <code className="truncate">{relativeTo(project, path)}</code>
        </div>
      )}
      <SkippedNotice project={project} files={changes.skipped} />
    </div>
  );
}
