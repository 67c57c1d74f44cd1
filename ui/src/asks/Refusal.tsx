import { Button } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { isSubmit } from "../lib/keys";

interface RefusalProps {
  reason: string;
  /** It gets no reason when the user goes back. */
  onChange: (reason?: string) => void;
  busy: boolean;
  onRefuse: (reason: string | null) => void;
}

export function Refusal({ reason, onChange, busy, onRefuse }: RefusalProps) {
  const refuse = () => onRefuse(reason.trim() || null);
  return (
    <div className="row wrap" onClickCapture={ignoreSecondClick}>
      <input
        className="input ask-reason"
        aria-label="Why you refuse"
        placeholder="What should it do instead? (optional)"
        // A card that comes back with its text must not take the keyboard.
        autoFocus={reason === ""}
        value={reason}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (!isSubmit(event)) return;
          event.preventDefault();
          refuse();
        }}
      />
      <Button variant="danger" busy={busy} onClick={refuse}>
        Refuse
      </Button>
      <Button variant="quiet" onClick={() => onChange()}>
        Back
      </Button>
    </div>
  );
}
