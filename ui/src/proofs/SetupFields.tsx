import { Database } from "lucide-react";
import type { Proof, ProofStep, Recording } from "../api/protocol";
import { CheckField, Notice, TextField } from "../components";
import { isEchoed, variableValues, withUnique } from "./unique";

/** What a replay starts from, and how it keeps its data apart from the last one's. */
export interface Setup {
  signIn?: string;
  reset: string;
  /** The user's choices, by value. Without one, a value is unique if a later step looks for it. */
  unique: Map<string, boolean>;
}

export const USUAL_SIGN_IN = "user";

export function firstSetup({ isSignedIn }: Recording): Setup {
  return { signIn: isSignedIn ? USUAL_SIGN_IN : undefined, reset: "", unique: new Map() };
}

function isUnique(value: string, { unique, reset }: Setup, steps: ProofStep[]): boolean {
  return unique.get(value) ?? (!reset.trim() && isEchoed(value, steps));
}

/** A text that was only searched for has to stay as it is. */
function offeredValues({ savedValues }: Recording, steps: ProofStep[]): string[] {
  return variableValues(steps).filter((value) => savedValues.includes(value));
}

export function proofOf(recording: Recording, steps: ProofStep[], setup: Setup): Proof {
  const unique = offeredValues(recording, steps).filter((it) => isUnique(it, setup, steps));
  return {
    ...recording.proof,
    signIn: setup.signIn?.trim(),
    reset: setup.reset.trim() || undefined,
    steps: unique.reduce(withUnique, steps),
  };
}

interface SetupFieldsProps {
  recording: Recording;
  /** The recorded steps and the expectation. */
  steps: ProofStep[];
  proofName: string;
  setup: Setup;
  onChange: (setup: Setup) => void;
}

export function SetupFields({ recording, steps, proofName, setup, onChange }: SetupFieldsProps) {
  const { hasState, isSignedIn, writes } = recording;
  const edit = (change: Partial<Setup>) => onChange({ ...setup, ...change });
  const firstName = isSignedIn ? USUAL_SIGN_IN : proofName;
  return (
    <>
      {hasState && (
        <CheckField
          label={`Start ${isSignedIn ? "signed in, " : ""}with this site’s cookies and storage. They stay outside the project`}
          checked={setup.signIn !== undefined}
          onChange={(checked) => edit({ signIn: checked ? firstName : undefined })}
        />
      )}
      {setup.signIn !== undefined && (
        <TextField
          required
          label="Name of the sign-in. Proofs with the same name share one"
          value={setup.signIn}
          onChange={(signIn) => edit({ signIn })}
        />
      )}
      {writes.length > 0 && (
        <Notice tone="waiting" icon={Database} title="Each replay will write data">
          <div className="form">
            <p>
              The steps sent <code>{writes.join(", ")}</code>. What one replay leaves behind must
              not decide the next.
            </p>
            {offeredValues(recording, steps).map((value) => (
              <CheckField
                key={value}
                label={`Make “${value}” new in each replay`}
                checked={isUnique(value, setup, steps)}
                onChange={(checked) => edit({ unique: new Map(setup.unique).set(value, checked) })}
              />
            ))}
            <TextField
              mono
              label="A command that resets the data before each replay"
              placeholder="npm run db:reset"
              value={setup.reset}
              onChange={(reset) => edit({ reset })}
            />
          </div>
        </Notice>
      )}
    </>
  );
}
