/** The budget as typed. An empty field means no limit. */
export interface BudgetText {
  maxSteps: string;
  maxCost: string;
}

export function toBudget({ maxSteps, maxCost }: BudgetText) {
  return {
    maxSteps: maxSteps ? Number(maxSteps) : null,
    maxCost: maxCost ? Number(maxCost) : null,
  };
}

interface BudgetFieldsProps {
  budget: BudgetText;
  onChange: (change: Partial<BudgetText>) => void;
}

export function BudgetFields({ budget, onChange }: BudgetFieldsProps) {
  return (
    <div className="fields card-pair">
      <label className="field">
        Max steps
        <input
          className="input"
          type="number"
          min={1}
          max={1_000_000}
          value={budget.maxSteps}
          onChange={({ target }) => onChange({ maxSteps: target.value })}
        />
      </label>
      <label className="field">
        Max cost in dollars
        <input
          className="input"
          type="number"
          min={0}
          step="any"
          value={budget.maxCost}
          onChange={({ target }) => onChange({ maxCost: target.value })}
        />
      </label>
    </div>
  );
}
