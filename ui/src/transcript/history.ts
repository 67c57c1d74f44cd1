import type { Record as LogRecord, UndoScope } from "../api/protocol";

export interface Undo {
  seq: number;
  turn: number;
  scope: UndoScope;
}

/** The undos that no redo has reversed, oldest first. */
export function activeUndos(records: LogRecord[]): Undo[] {
  const undos = new Map<number, Undo>();
  for (const { seq, event } of records) {
    if (event.type === "undone") undos.set(seq, { seq, turn: event.turn, scope: event.scope });
    if (event.type === "redone") undos.delete(event.undo);
  }
  return [...undos.values()];
}

/** Whether an undo has reverted this part of what happened at `seq`. */
export function isUndone(undos: Undo[], seq: number, part: "files" | "conversation"): boolean {
  return undos.some(
    (undo) => (undo.scope === part || undo.scope === "both") && undo.turn <= seq && seq < undo.seq,
  );
}
