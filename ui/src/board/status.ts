import type { Card, CardStatus } from "../api/protocol";

type Status = CardStatus["type"];

const BUSY: Status[] = ["setting_up", "working", "waiting", "checking", "merging"];
const STUCK: Status[] = ["waiting", "conflict", "failed", "over_budget"];

export function isBusy({ run }: Card): boolean {
  return BUSY.includes(run.status.type);
}

/** The card makes no progress until the user acts. */
export function isStuck({ run }: Card): boolean {
  return STUCK.includes(run.status.type);
}

export function canStop(card: Card): boolean {
  const { type } = card.run.status;
  return (isBusy(card) && type !== "merging") || type === "queued" || type === "blocked";
}

export function isInReview(card: Card): boolean {
  return card.role === "review" && !isBusy(card);
}

export function hasWork({ role, run }: Card): boolean {
  return role !== "done" && (run.branch ?? run.session) !== null;
}

export function nameOf({ number, title }: Card): string {
  return `#${number} ${title}`;
}

/** A card in review runs again by being sent back. */
export function canRun({ role, run }: Card): boolean {
  return role !== "review" && (run.status.type === "idle" || run.status.type === "failed");
}
