import { Button, Dialog } from "../components";
import { Diff } from "../diff/Diff";
import { baseName } from "../lib/words";
import type { Conflict, EditedFile } from "./useEditedFile";

const DIFF_LINES = 200;

export function ConflictDialog({ conflict, file }: { conflict: Conflict; file: EditedFile }) {
  const { version, diff, merged } = conflict;
  const { unsaved, save, discard, dismissConflict } = file;
  const isDeleted = version === null;
  const footer = (
    <>
      <Button data-autofocus onClick={dismissConflict}>
        Cancel
      </Button>
      <Button onClick={discard}>Discard my edits</Button>
      {unsaved && (
        <Button
          variant={isDeleted ? "primary" : "danger"}
          onClick={() => save({ text: unsaved.text, version })}
        >
          {isDeleted ? "Create it again" : "Overwrite"}
        </Button>
      )}
      {merged !== null && (
        <Button variant="primary" onClick={() => save({ text: merged, version })}>
          Keep both
        </Button>
      )}
    </>
  );
  const title = `${baseName(diff.path)} ${isDeleted ? "was deleted" : "has changed on disk"}`;
  return (
    <Dialog wide title={title} onClose={dismissConflict} footer={footer}>
      <div className="stack">
        <p>
          Nothing was saved. {isDeleted ? "Creating it again" : "Overwriting it"} would make these
          changes to what is on disk.{" "}
          {merged !== null && "Your edits are on other lines, so both can be kept."}
        </p>
        <Diff file={diff} lines={DIFF_LINES} />
      </div>
    </Dialog>
  );
}
