import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { subscribe } from "../api/client";
import type { Board, BoardUpdate, Card } from "../api/protocol";
import type { Problem } from "../lib/problem";
import { referenceOf } from "./status";

interface Boards {
  /** Absent until the list has loaded. */
  boards?: Board[];
  /** The cards of all the project's boards, by id. */
  cards: ReadonlyMap<string, Card>;
  /** The attempts at those cards by id, without the dropped ones. */
  attempts: ReadonlyMap<string, Card>;
  parallel: number;
  problem?: Problem;
}

const EMPTY: Boards = { cards: new Map(), attempts: new Map(), parallel: 0 };

export const useBoards = create<Boards>(() => EMPTY);

function apply(update: BoardUpdate) {
  const { whole, boards, cards: changed, removed, parallel } = update;
  const cards = new Map(whole ? [] : useBoards.getState().cards);
  for (const id of removed) cards.delete(id);
  for (const card of changed) cards.set(card.id, card);
  const attempts = new Map(whole ? [] : useBoards.getState().attempts);
  for (const attempt of update.attempts) attempts.set(attempt.id, attempt);
  for (const [id, { attempt }] of attempts) {
    if (attempt?.isDropped === true || cards.has(id) || removed.includes(id)) attempts.delete(id);
  }
  useBoards.setState({ boards, cards, attempts, parallel, problem: undefined });
}

/** A card on a board, or an attempt. */
export function findCard({ cards, attempts }: Boards, id: string | undefined): Card | undefined {
  return cards.get(id ?? "") ?? attempts.get(id ?? "");
}

/** In the order of their letters. */
export function attemptsOf({ attempts }: Boards, id: string | undefined): Card[] {
  const own = [...attempts.values()].filter(({ attempt }) => attempt?.of === id);
  return own.sort((a, b) => referenceOf(a).localeCompare(referenceOf(b)));
}

export function useAttemptsOf(id: string | undefined): Card[] {
  return useBoards(useShallow((boards) => attemptsOf(boards, id)));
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
