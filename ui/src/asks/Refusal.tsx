import { useState } from "react";
import { Button } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { isSubmit } from "../lib/keys";

interface RefusalProps {
  busy: boolean;
  onRefuse: (reason: string | null) => void;
  onCancel: () => void;
}

export function Refusal({ busy, onRefuse, onCancel }: RefusalProps) {
  const [reason, setReason] = useState("");
  const refuse = () => onRefuse(reason.trim() || null);
  return (
    <div className="row wrap" onClickCapture={ignoreSecondClick}>
      <input
        className="input ask-reason"
        aria-label="Why you refuse"
        placeholder="What should it do instead? (optional)"
        autoFocus
        value={reason}
        onChange={({ target }) => setReason(target.value)}
        onKeyDown={(event) => {
          if (!isSubmit(event)) return;
          event.preventDefault();
          refuse();
        }}
      />
      <Button variant="danger" busy={busy} onClick={refuse}>
        Refuse
      </Button>
      <Button variant="quiet" onClick={onCancel}>
        Back
      </Button>
    </div>
  );
}
