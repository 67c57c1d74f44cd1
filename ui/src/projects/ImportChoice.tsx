import type { Import } from "../api/protocol";
import { describeImport } from "./imports";

interface ImportChoiceProps {
  setup: Import;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function ImportChoice({ setup, checked, onChange }: ImportChoiceProps) {
  return (
    <label className="row import-choice">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span className="grow">
        {setup.name} <span className="menu-detail">{describeImport(setup)}</span>
      </span>
    </label>
  );
}
