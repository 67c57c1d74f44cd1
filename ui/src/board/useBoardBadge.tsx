import { Badge } from "../components";
import { isBusy, isStuck } from "./status";
import { useBoards } from "./store";

/** Says how many cards wait for the user, or else how many are ready for review. */
export function useBoardBadge() {
  const stuck = useBoards(({ cards, attempts }) => {
    const all = [...cards.values(), ...attempts.values()].filter(isStuck);
    // An attempt that failed holds nothing up once its card is in review.
    const holding = all.filter(({ attempt }) => cards.get(attempt?.of ?? "")?.role !== "review");
    return new Set(holding.map(({ number }) => number)).size;
  });
  const ready = useBoards(
    ({ cards }) => [...cards.values()].filter((it) => it.role === "review" && !isBusy(it)).length,
  );
  if (stuck > 0) return <Badge tone="waiting">{stuck} waiting</Badge>;
  return ready > 0 && <Badge tone="accent">{ready} to review</Badge>;
}
