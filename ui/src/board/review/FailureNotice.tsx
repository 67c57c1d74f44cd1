import { useState, type FormEvent } from "react";
import { request } from "../../api/client";
import type { Card } from "../../api/protocol";
import { Button, Notice } from "../../components";
import { useAction } from "../../lib/useAction";
import { count, dollars } from "../../lib/words";
import { resolveConflict, useCardAction } from "../actions";
import { BudgetFields, toBudget, type BudgetText } from "../editor/BudgetFields";
import { useBoards } from "../store";

/** Twice the card's budget, or else twice what the card has used. */
function raised({ choices: { maxSteps, maxCost }, run }: Card): BudgetText {
  const steps = maxSteps ?? (maxCost ? 0 : run.steps);
  const cost = maxCost ? Math.max(maxCost, run.cost ?? 0) : 0;
  return {
    maxSteps: steps ? String(2 * steps) : "",
    maxCost: cost ? String(Math.ceil(200 * cost) / 100) : "",
  };
}

function OverBudget({ card }: { card: Card }) {
  const owner = useBoards(({ cards }) => cards.get(card.attempt?.of ?? "")) ?? card;
  const [budget, setBudget] = useState(() => raised({ ...card, choices: owner.choices }));
  const { run, busy, failure } = useAction();
  const { steps, cost } = card.run;

  function submit(event: FormEvent) {
    event.preventDefault();
    run(async () => {
      const choices = { ...owner.choices, ...toBudget(budget) };
      await request("card.update", { card: owner.id, fields: { choices } });
      await request("card.run", { card: card.id });
    });
  }

  return (
    <Notice tone="waiting" title="Over budget">
      <form className="stack" onSubmit={submit}>
        It stopped after {count(steps, "step")}
        {cost ? ` and ${dollars(cost)}` : ""}. Its work is kept.
        {card.attempt && " This is the card’s budget, which its attempts share equally."}
        <BudgetFields budget={budget} onChange={(change) => setBudget({ ...budget, ...change })} />
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="row">
          <Button small type="submit" variant="primary" busy={busy}>
            Raise the budget and resume
          </Button>
        </div>
      </form>
    </Notice>
  );
}

/** Shows what blocks a card, and the action that unblocks it. */
export function FailureNotice({ card }: { card: Card }) {
  const { doing } = useCardAction(card);
  const { status, baseBranch } = card.run;
  if (status.type === "over_budget") return <OverBudget card={card} />;
  if (status.type === "failed") {
    const title = card.role === "review" ? "Not merged" : "Card failed";
    return (
      <Notice tone="bad" title={card.attempt ? "Attempt failed" : title}>
        {status.message}
      </Notice>
    );
  }
  if (status.type !== "conflict") return null;
  const resolve = (
    <Button small busy={doing === "resolve"} onClick={() => resolveConflict(card)}>
      Resolve with the agent
    </Button>
  );
  const files = status.files.map((file) => `\`${file}\``).join(", ");
  return (
    <Notice
      tone="bad"
      title={`Merge conflict with ${baseBranch ?? "the project"}`}
      actions={resolve}
    >
      {`Both changed ${files}. Nothing was merged, and neither branch changed.`}
    </Notice>
  );
}
