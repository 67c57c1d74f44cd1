import { FilePen, Undo2 } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { FileDiff } from "../api/protocol";
import { Confirm, IconButton, reportError } from "../components";
import { openInEditor } from "../lib/editor";
import { useProjects } from "../projects/store";
import { useChat, useToggle } from "../transcript/store";
import { CommentedDiff, isOpenAtFirst } from "./CommentedDiff";

function firstChangedLine({ hunks }: FileDiff) {
  const lines = hunks[0]?.lines ?? [];
  return (lines.find(({ old }) => old === null) ?? lines[0])?.new;
}

export function ChangedFile({ session, file }: { session: string; file: FileDiff }) {
  const { path } = file;
  const running = useChat(({ transcript }) => transcript.running);
  const project = useProjects((state) => state.project?.path);
  const [open, toggle] = useToggle(`change-${path}`, isOpenAtFirst(file));
  const [confirming, setConfirming] = useState(false);

  async function revert() {
    const { skipped } = await request("changes.revert", { session, path });
    if (skipped[0]) throw new Error(`${path} was left as it is: ${skipped[0].reason}`);
  }

  return (
    <div className="changed-file">
      <CommentedDiff
        owner={session}
        file={file}
        folding={{ open, toggle }}
        actions={
          <>
            {project && file.kind !== "deleted" && (
              <IconButton
                small
                icon={FilePen}
                label={`Open ${path} in your editor`}
                onClick={() =>
                  void openInEditor(project, path, firstChangedLine(file)).catch(reportError)
                }
              />
            )}
            <IconButton
              small
              icon={Undo2}
              label={running ? "Stop the agent to revert a file" : `Revert ${path}`}
              disabled={running}
              onClick={() => setConfirming(true)}
            />
          </>
        }
      />
      {confirming && (
        <Confirm
          title="Revert this file?"
          verb="Revert"
          action={revert}
          onClose={() => setConfirming(false)}
        >
          All that this chat did to <code>{path}</code> is reverted
          {file.kind === "added" && ", which deletes the file"}. Edits that you made since are kept,
          and you can restore what is removed.
        </Confirm>
      )}
    </div>
  );
}
