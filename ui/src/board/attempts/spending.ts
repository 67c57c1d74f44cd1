import type { Card, Spending } from "../../api/protocol";
import { dollars } from "../../lib/words";

type Spent = Pick<Spending, "steps" | "cost">;

/** All that a card has spent: by itself, on its attempts, and on those that were dropped. */
export function spendingsOf(card: Card, attempts: Card[] = []): Spent[] {
  const dropped = card.droppedAttempts?.map(({ spent }) => spent) ?? [];
  return [card.run, ...attempts.map(({ run }) => run), ...dropped];
}

/** Empty where nothing was spent. Work whose price is not known never counts as free. */
export function describeCost(spendings: Spent[]): string {
  const known = spendings.flatMap(({ cost }) => cost ?? []);
  const hasUnknown = spendings.some(({ steps, cost }) => steps > 0 && cost === null);
  if (known.length === 0) return hasUnknown ? "cost unknown" : "";
  const total = dollars(known.reduce((sum, cost) => sum + cost, 0));
  return hasUnknown ? `${total} + unknown` : total;
}
