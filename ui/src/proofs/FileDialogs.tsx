import { useState } from "react";
import { request } from "../api/client";
import {
  Button,
  CodeView,
  Confirm,
  CopyButton,
  Dialog,
  Loading,
  Notice,
  TextField,
} from "../components";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { useDiscardQuestion } from "./useDiscardQuestion";

interface FileDialogProps {
  project: string;
  name: string;
  onClose: () => void;
}

export function EditDialog({ project, name, onClose }: FileDialogProps) {
  const { reply, failure: unread } = useRequest("proof.read", { project, name });
  const [edited, setEdited] = useState<string>();
  const { run, busy, failure = unread } = useAction();
  const { question, close } = useDiscardQuestion(edited !== undefined && edited !== reply, onClose);
  const [isOutdated, setOutdated] = useState(false);

  async function save(original?: string) {
    const now = await request("proof.read", { project, name });
    if (original !== undefined && now !== original) return setOutdated(true);
    await request("proof.rewrite", { project, name, text: edited ?? "", original: now });
    onClose();
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        busy={busy}
        disabled={edited === undefined}
        onClick={() => run(() => save(reply))}
      >
        Save
      </Button>
    </>
  );
  return (
    <Dialog wide title={`Edit ${name}`} onClose={close} footer={footer}>
      <div className="form">
        <TextField
          mono
          rows={16}
          label={`.porthole/proofs/${name}.json`}
          value={edited ?? reply ?? ""}
          readOnly={reply === undefined}
          onChange={setEdited}
        />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
      </div>
      {question}
      {isOutdated && (
        <Confirm
          title={`${name} has changed on disk`}
          verb="Overwrite"
          action={save}
          onClose={() => setOutdated(false)}
        >
          Its file changed after you opened it. Saving your version loses that change.
        </Confirm>
      )}
    </Dialog>
  );
}

export function ExportDialog({ project, name, onClose }: FileDialogProps) {
  const { reply, failure, loading } = useRequest("proof.export", { project, name });
  const footer = reply && <CopyButton label="Copy the test" text={reply} />;
  return (
    <Dialog wide title={`${name} as a Playwright test`} onClose={onClose} footer={footer}>
      {loading && <Loading>Reading the proof…</Loading>}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {reply && <CodeView wrap code={reply} language="javascript" />}
    </Dialog>
  );
}
