import { create } from "zustand";
import { subscribe } from "../api/client";
import type { Board, BoardUpdate, Card } from "../api/protocol";
import type { Problem } from "../lib/problem";

interface Boards {
  /** Absent until the list has loaded. */
  boards?: Board[];
  /** The cards of all the project's boards, by id. */
  cards: ReadonlyMap<string, Card>;
  parallel: number;
  problem?: Problem;
}

const EMPTY: Boards = { cards: new Map(), parallel: 0 };

export const useBoards = create<Boards>(() => EMPTY);

function apply({ whole, boards, cards: changed, removed, parallel }: BoardUpdate) {
  const cards = new Map(whole ? [] : useBoards.getState().cards);
  for (const id of removed) cards.delete(id);
  for (const card of changed) cards.set(card.id, card);
  useBoards.setState({ boards, cards, parallel, problem: undefined });
}

/** Shows a card as given until the engine next sends an update for it. */
export function putCard(card: Card) {
  useBoards.setState(({ cards }) => ({ cards: new Map(cards).set(card.id, card) }));
}

export function allCards(): Card[] {
  return [...useBoards.getState().cards.values()];
}

let unsubscribe: (() => void) | undefined;

/** Subscribes to a project's boards, replacing the previous subscription. Returns a function that unsubscribes. */
export function followBoards(project: string): () => void {
  stopFollowing();
  unsubscribe = subscribe(
    { type: "board", project },
    (message) => message.type === "board" && apply(message.update),
    0,
    (problem) => useBoards.setState({ problem }),
  );
  return stopFollowing;
}

function stopFollowing() {
  unsubscribe?.();
  useBoards.setState(EMPTY, true);
}
