import { useId } from "react";
import type { Action } from "../api/protocol";
import { Badge, type BadgeTone } from "../components";

const TONES: Record<Action, BadgeTone> = { allow: "good", ask: "waiting", deny: "bad" };

/** The common permission keys. Any tool's name is a key too. */
const KEYS = ["bash", "edit", "read", "browser", "network", "external_directory"];

export function ActionBadge({ action }: { action: Action }) {
  return (
    <span className="rule-action">
      <Badge tone={TONES[action]}>{action}</Badge>
    </span>
  );
}

interface FieldProps {
  value: string;
  onChange: (value: string) => void;
}

export function KeyField({ value, onChange }: FieldProps) {
  const id = useId();
  return (
    <label className="field field-narrow">
      Permission
      <input
        className="input mono"
        list={id}
        spellCheck={false}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={id}>
        {KEYS.map((key) => (
          <option key={key} value={key} />
        ))}
      </datalist>
    </label>
  );
}

export function CodeField(props: FieldProps & { label: string; placeholder: string }) {
  const { label, onChange, ...input } = props;
  return (
    <label className="field">
      {label}
      <input
        className="input mono"
        spellCheck={false}
        {...input}
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}
