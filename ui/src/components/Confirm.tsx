import type { ReactNode } from "react";
import { useAction } from "../lib/useAction";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Notice } from "./Notice";

interface ConfirmProps {
  title: string;
  /** The word on the button, such as "Delete". */
  verb: string;
  action: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something that cannot be undone. */
export function Confirm({ title, verb, action, onClose, children }: ConfirmProps) {
  const { run, busy, failure } = useAction();
  const footer = (
    <>
      <Button data-autofocus onClick={onClose}>
        Cancel
      </Button>
      <Button variant="danger" busy={busy} onClick={() => run(() => action().then(onClose))}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} footer={footer}>
      <div className="stack">
        <p>{children}</p>
        {failure && <Notice tone="bad">{failure.message}</Notice>}
      </div>
    </Dialog>
  );
}
