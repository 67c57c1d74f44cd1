import { useId, useState, type FormEvent } from "react";
import { request } from "../api/client";
import type { WorkingCopy } from "../api/protocol";
import { Button, Dialog, Notice, TextField } from "../components";
import { useAction } from "../lib/useAction";
import { openFile } from "../shell/openFile";
import { copyLabel, type Scope } from "./workingCopy";

interface NewFileDialogProps {
  scope: Scope;
  copy: WorkingCopy;
  onClose: () => void;
}

export function NewFileDialog({ scope, copy, onClose }: NewFileDialogProps) {
  const [typed, setTyped] = useState("");
  const { run, busy, failure } = useAction();
  const form = useId();
  const path = typed.trim();

  async function create() {
    if (path.endsWith("/")) throw new Error("The path ends in a slash. Add the file’s name.");
    if (/^(\/|~\/)|(^|\/)\.\.(\/|$)/.test(path)) {
      throw new Error("Give a path within the project, such as src/notes.md.");
    }
    const outcome = await request("file.save", { ...scope, copy: copy.id, path, text: "" });
    if (outcome.type === "conflict") throw new Error(`${path} exists. Choose another name.`);
    onClose();
    openFile({ path, session: scope.session ?? null });
  }

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    if (path && !busy) run(create);
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" busy={busy} disabled={!path}>
        Create
      </Button>
    </>
  );
  return (
    <Dialog title="New file" onClose={onClose} footer={footer}>
      <form id={form} className="stack" onSubmit={onSubmit}>
        <TextField
          mono
          data-autofocus
          label="Path"
          placeholder="src/notes.md"
          value={typed}
          onChange={setTyped}
        />
        <p className="muted small">{copyLabel(copy)}. Missing folders are made too.</p>
        {failure && <Notice tone="bad">{failure.message}</Notice>}
      </form>
    </Dialog>
  );
}
