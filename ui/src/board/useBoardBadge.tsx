import { Badge } from "../components";
import { isInReview, isStuck } from "./status";
import { useBoards } from "./store";

/** Says how many cards wait for the user, or else how many are ready for review. */
export function useBoardBadge() {
  const stuck = useBoards(({ cards }) => [...cards.values()].filter(isStuck).length);
  const ready = useBoards(({ cards }) => [...cards.values()].filter(isInReview).length);
  if (stuck > 0) return <Badge tone="waiting">{stuck} waiting</Badge>;
  return ready > 0 && <Badge tone="accent">{ready} to review</Badge>;
}
