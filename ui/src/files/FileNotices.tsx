import type { OpenedFile, ReadOnlyReason } from "../api/protocol";
import { Button, Notice, RetryButton } from "../components";
import { bytesLabel } from "../lib/words";
import { ProblemNotice } from "../shell/ProblemNotice";
import type { EditedFile } from "./useEditedFile";

function explain(reason: ReadOnlyReason, { size }: OpenedFile): string {
  switch (reason) {
    case "large":
      return `It has ${bytesLabel(size)}, and files of up to 1 MB can be edited here. Use your editor.`;
    case "partial":
      return `It has ${bytesLabel(size)}, so only a part is shown. Go to name:line for another part, or use your editor.`;
    case "long_lines":
      return "Its longest lines are cut short at 100 kB. Use your editor to see or change them.";
    case "unknown_encoding":
      return "It is not UTF-8, so some characters show as �, and saving could damage it. Use your editor, or have it converted.";
    case "pdf":
      return "This is the PDF’s text, without its pictures or layout.";
  }
}

export function FileNotices({ file, onRetry }: { file: EditedFile; onRetry: () => void }) {
  const { disk, unsaved, saving, save } = file;
  const { onDisk, failure } = disk;
  const hasMoved = unsaved && onDisk && onDisk.version !== unsaved.version && !saving.busy;
  const compare = (
    <Button small onClick={() => save()}>
      Compare…
    </Button>
  );
  return (
    <div className="file-notices stack">
      {saving.failure && (
        <ProblemNotice title="Not saved" problem={saving.failure} onDismiss={saving.dismiss} />
      )}
      {failure && (
        <Notice tone="bad" actions={<RetryButton onClick={onRetry} />}>
          {failure.message}
        </Notice>
      )}
      {hasMoved && (
        <Notice actions={compare}>
          {`This file ${onDisk.version ? "has changed on disk" : "was deleted"} since you began to edit it.`}
        </Notice>
      )}
      {!unsaved && onDisk?.content.type === "read_only" && (
        <Notice>{`Read-only. ${explain(onDisk.content.reason, onDisk)}`}</Notice>
      )}
    </div>
  );
}
