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
  if (type === "attempts") return card.role === "running";
  return (isBusy(card) && type !== "merging") || type === "queued" || type === "blocked";
}

/** The card can be merged. Of several attempts, one has to be kept first. */
export function isInReview(card: Card): boolean {
  return card.role === "review" && !isBusy(card) && !hasAttempts(card) && !card.attempt;
}

export function hasAttempts({ run }: Card): boolean {
  return run.status.type === "attempts";
}

export function canHaveAttempts(card: Card): boolean {
  return card.role !== "done" && !isBusy(card) && !hasAttempts(card) && !card.attempt;
}

export function hasWork({ role, run }: Card): boolean {
  return role !== "done" && (run.branch ?? run.session) !== null;
}

/** "#12", or "#12b" for an attempt. */
export function referenceOf({ number, attempt }: Card): string {
  return `#${number}${attempt?.letter ?? ""}`;
}

export function nameOf(card: Card): string {
  return `${referenceOf(card)} ${card.title}`;
}

/** A card in review runs again by being sent back. */
export function canRun({ role, run }: Card): boolean {
  if (run.status.type === "attempts") return role === "backlog";
  return role !== "review" && (run.status.type === "idle" || run.status.type === "failed");
}

export function runVerb(card: Card): string {
  return hasWork(card) || hasAttempts(card) ? "Resume" : "Start";
}
