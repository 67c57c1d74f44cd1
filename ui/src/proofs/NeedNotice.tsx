import { KeyRound } from "lucide-react";
import { useState, type FormEvent } from "react";
import { request } from "../api/client";
import type { ProofNeed } from "../api/protocol";
import { Button, Notice, TextField } from "../components";
import { useAction } from "../lib/useAction";

const VERBS = {
  secret: "Keep it and replay",
  sign_in: "Use the browser’s sign-in and replay",
  reset: "Allow it and replay",
} as const;

interface NeedNoticeProps {
  project: string;
  name: string;
  need: ProofNeed;
  onProvided?: () => void;
}

/** Takes what a proof lacked in its last replay. */
export function NeedNotice({ project, name, need, onProvided }: NeedNoticeProps) {
  const [value, setValue] = useState("");
  const { run, busy, failure } = useAction();

  function provide(event: FormEvent) {
    event.preventDefault();
    // The notice may be inside the form of the composer, or of a card.
    event.stopPropagation();
    run(() => request("proof.provide", { project, name, need, value }).then(onProvided));
  }

  return (
    <Notice tone="waiting" icon={KeyRound} title="This proof needs something from you">
      <form className="form" onSubmit={provide}>
        {need.type === "secret" && (
          <TextField
            required
            type="password"
            label={`${need.variable}. It is kept on this machine, outside the project`}
            value={value}
            onChange={setValue}
          />
        )}
        {need.type === "sign_in" && (
          <p>Open the site in the browser, and sign in as “{need.name}” should be.</p>
        )}
        {need.type === "reset" && (
          <p>
            Before each replay it runs <code>{need.command}</code>, which may delete the app’s data.
          </p>
        )}
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="row">
          <Button small type="submit" busy={busy} disabled={!onProvided}>
            {VERBS[need.type]}
          </Button>
        </div>
      </form>
    </Notice>
  );
}
