import { useState, type FormEvent } from "react";
import { request } from "../api/client";
import type { SessionSummary } from "../api/protocol";
import { Button, Confirm, Dialog, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { closeOverlay } from "../shell/overlay";
import { deleteSession } from "./store";

export function RenameDialog({ session }: { session: SessionSummary }) {
  const [title, setTitle] = useState(session.title);
  const { run, busy, failure } = useAction();

  function rename(event: FormEvent) {
    event.preventDefault();
    const params = { session: session.id, title: title.trim() };
    run(() => request("session.rename", params).then(closeOverlay));
  }

  return (
    <Dialog title="Rename the chat" onClose={closeOverlay}>
      <form className="stack" onSubmit={rename}>
        <div className="row">
          <input
            className="input grow"
            aria-label="Title"
            data-autofocus
            value={title}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setTitle(target.value)}
          />
          <Button type="submit" variant="primary" busy={busy} disabled={!title.trim()}>
            Rename
          </Button>
        </div>
        {failure && <Notice tone="bad">{failure.message}</Notice>}
      </form>
    </Dialog>
  );
}

export function DeleteDialog({ session }: { session: SessionSummary }) {
  return (
    <Confirm
      title="Delete this chat?"
      verb="Delete"
      action={() => deleteSession(session)}
      onClose={closeOverlay}
    >
      “{session.title}” is permanently deleted. Its changes stay in your files, and can no longer be
      undone.
    </Confirm>
  );
}
