// Where cards lie on a board, and where a key takes them.

import type { Board, Card } from "../api/protocol";

/** One column's part of one lane. */
export interface CellId {
  column: string;
  lane: string | null;
}

export interface Drop extends CellId {
  /** The card to insert before. With null, the card goes last. */
  before: string | null;
}

export type Direction = "up" | "down" | "left" | "right";

/** The cards of each place, from the top. */
export type Cells = (place: CellId) => Card[];

const NONE: Card[] = [];

export function toCells(cards: Card[]): Cells {
  const keyOf = ({ column, lane }: CellId) => `${column} ${lane}`;
  const cells = new Map<string, Card[]>();
  for (const card of cards.toSorted((a, b) => a.position - b.position)) {
    const cell = cells.get(keyOf(card));
    if (cell) cell.push(card);
    else cells.set(keyOf(card), [card]);
  }
  return (place) => cells.get(keyOf(place)) ?? NONE;
}

/** The places that lie that way from a card, the nearest first. */
function placesToward(board: Board, { column, lane }: CellId, direction: Direction): CellId[] {
  const isAcross = direction === "left" || direction === "right";
  const line = isAcross
    ? board.columns.map(({ id }) => ({ column: id, lane }))
    : [null, ...board.lanes.map(({ id }) => id)].map((id) => ({ column, lane: id }));
  const here = line.findIndex((place) => place.column === column && place.lane === lane);
  const isBack = direction === "left" || direction === "up";
  return isBack ? line.slice(0, here).reverse() : line.slice(here + 1);
}

export function neighbourOf(board: Board, cells: Cells, card: Card, direction: Direction) {
  const row = cells(card).indexOf(card);
  const beyond = placesToward(board, card, direction).map(cells);
  const next = beyond.find((cell) => cell.length > 0) ?? NONE;
  if (direction === "up") return cells(card)[row - 1] ?? next.at(-1);
  if (direction === "down") return cells(card)[row + 1] ?? next[0];
  return next[row] ?? next.at(-1);
}

/** Where one step takes a card. At the board's edge there is no such place. */
export function stepOf(board: Board, cells: Cells, card: Card, direction: Direction) {
  const cell = cells(card);
  const row = cell.indexOf(card);
  const dropAt = ({ column, lane }: CellId, before?: Card): Drop => ({
    column,
    lane,
    before: before?.id ?? null,
  });
  if (direction === "up" && row > 0) return dropAt(card, cell[row - 1]);
  if (direction === "down" && row < cell.length - 1) return dropAt(card, cell[row + 2]);
  // A card on its way back passes over the running columns, where it would start a run.
  const isRunning = ({ column }: CellId) =>
    board.columns.some(({ id, role }) => id === column && role === "running");
  const skipsRunning = direction === "left" && !isRunning(card);
  const place = placesToward(board, card, direction).find((it) => !(skipsRunning && isRunning(it)));
  return place && dropAt(place, direction === "down" ? cells(place)[0] : undefined);
}

/** A position that sorts a card where it was dropped, until the engine gives the real one. */
export function positionAt(cell: Card[], before: string | null): number {
  const row = cell.findIndex(({ id }) => id === before);
  const below = cell[row]?.position;
  if (below === undefined) return (cell.at(-1)?.position ?? 0) + 1;
  return (below + (cell[row - 1]?.position ?? below - 1)) / 2;
}
