import { useState } from "react";
import { request } from "../api/client";
import type { WorkingCopy } from "../api/protocol";
import { Button, CopyButton, DeleteButton, Notice, report, reportError } from "../components";
import { baseName } from "../lib/words";
import { openProject, useProjects } from "../projects/store";
import { openFile } from "../shell/openFile";
import { DiscardDialog } from "./DiscardDialog";
import { closeFile, keyOf, useUnsaved, type Unsaved } from "./store";
import { copyLabel } from "./workingCopy";

async function goTo({ scope, copy, path }: Unsaved) {
  // The chat in which a file of the project's own folder was edited may be gone.
  const session = copy.isWorktree ? scope.session : undefined;
  const now = await request("file.workingCopy", { project: scope.project, session });
  if (now.id !== copy.id) return report("That folder is gone. Copy the text to keep it.");
  if (useProjects.getState().project?.path !== scope.project) await openProject(scope.project);
  openFile({ path, session: session ?? null });
}

function UnsavedRow({ file }: { file: Unsaved }) {
  const [isAsking, setAsking] = useState(false);
  const { scope, copy, path, text } = file;
  return (
    <li className="row">
      <span className="truncate grow" title={copy.root}>
        <span className="mono">{path}</span>{" "}
        <span className="muted small">
          {baseName(scope.project)} · {copyLabel(copy)}
        </span>
      </span>
      <Button small onClick={() => void goTo(file).catch(reportError)}>
        Open
      </Button>
      <CopyButton label={`Copy the text of ${path}`} text={text} />
      <DeleteButton small label={`Discard the edits of ${path}`} onClick={() => setAsking(true)} />
      {isAsking && (
        <DiscardDialog
          path={path}
          onDiscard={() => closeFile(file)}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}

/** Edits in other copies stay within reach, even after their worktree is gone. */
export function UnsavedElsewhere({ copy }: { copy?: WorkingCopy }) {
  const all = useUnsaved(({ files }) => files);
  const others = Object.values(all).filter((file) => file.copy.id !== copy?.id);
  if (others.length === 0) return null;
  return (
    <Notice title="Unsaved in other folders">
      <ul className="stack">
        {others.map((file) => (
          <UnsavedRow key={keyOf(file)} file={file} />
        ))}
      </ul>
    </Notice>
  );
}
