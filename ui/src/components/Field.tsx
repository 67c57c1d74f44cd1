import clsx from "clsx";

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

interface TextFieldProps extends FieldProps {
  /** With `rows`, the field is a textarea. */
  rows?: number;
  mono?: boolean;
  required?: boolean;
  readOnly?: boolean;
  placeholder?: string;
  pattern?: string;
  type?: "password";
  "data-autofocus"?: boolean;
  /** For a field that comes into a dialog after that has opened. */
  autoFocus?: boolean;
}

export function TextField({ label, onChange, rows, mono, ...rest }: TextFieldProps) {
  const Input = rows ? "textarea" : "input";
  return (
    <label className="field">
      {label}
      <Input
        className={clsx("input", mono && "mono")}
        rows={rows}
        spellCheck={!mono}
        onChange={({ target }) => onChange(target.value)}
        {...rest}
      />
    </label>
  );
}

interface ChoiceFieldProps extends FieldProps {
  /** What the empty value is called. */
  empty: string;
  options: string[];
}

export function ChoiceField({ label, value, empty, options, onChange }: ChoiceFieldProps) {
  const all = new Set([...options, value].filter(Boolean));
  return (
    <label className="field">
      {label}
      <select className="input" value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">{empty}</option>
        {[...all].map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

interface CheckFieldProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function CheckField({ label, checked, onChange }: CheckFieldProps) {
  return (
    <label className="row small">
      <input
        type="checkbox"
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}
