// What the user is looking at on the board.

import { create } from "zustand";
import type { Board, Card } from "../api/protocol";
import { showBoard } from "../shell/layout";
import { createPersistedStore, withEntry } from "../shell/persisted";
import { hasAttempts } from "./status";
import { useBoards } from "./store";

export type CardTab = "evidence" | "card" | "changes" | "chat" | "comments";

/** What is beside the columns. */
export type Side =
  | { type: "card"; card: string; tab?: CardTab }
  | { type: "edit"; card: string }
  | { type: "new"; column?: string }
  | { type: "rehearsal" };

export type BoardDialog =
  | { type: "new_board" | "edit_board" }
  | { type: "delete" | "discard" | "merge" | "pull_request" | "attempts" | "keep"; card: string }
  | { type: "override"; card: string; failure: string };

interface View {
  side?: Side;
  question?: BoardDialog;
  /** The browser takes the columns' place, for a card's app or for a pick. */
  browsing: boolean;
  /** The card whose attempts take the columns' place. */
  comparing?: string;
  query: string;
  /** The card that the keys act on. It stays in the page when it scrolls out of sight. */
  focused?: string;
  /** The card that gets the keys until `focused` has taken over. It stays too, or they are lost. */
  listening?: string;
}

export const useView = create<View>(() => ({ browsing: false, query: "" }));

/** The filter, the open card and the open question belong to one project. */
export function resetBoardView() {
  useView.setState(useView.getInitialState(), true);
}

const useShown = createPersistedStore<{ byProject: Record<string, string> }>("boards", {
  byProject: {},
});

export function useShownBoard(project: string): Board | undefined {
  const id = useShown(({ byProject }) => byProject[project]);
  return useBoards(({ boards }) => boards?.find((board) => board.id === id) ?? boards?.[0]);
}

export function selectBoard(project: string, board: string) {
  useShown.setState(({ byProject }) => ({ byProject: withEntry(byProject, project, board) }));
  showBoard();
}

export function showSide(side: Side | undefined) {
  useView.setState({ side, browsing: false });
  showBoard();
}

export function openCard(card: Card, tab?: CardTab) {
  selectBoard(card.project, card.board);
  useView.setState({ comparing: hasAttempts(card) ? card.id : card.attempt?.of });
  showSide(hasAttempts(card) && !tab ? undefined : { type: "card", card: card.id, tab });
}

export function closeComparison() {
  const card = useView.getState().comparing;
  useView.setState({ comparing: undefined });
  showSide(undefined);
  if (card) focusCard(card);
}

export function cardOf(side: Side | BoardDialog | undefined): string | undefined {
  return side && "card" in side ? side.card : undefined;
}

export function closeSide() {
  const card = cardOf(useView.getState().side);
  showSide(undefined);
  if (card) focusCard(card);
}

export function ask(question: BoardDialog | undefined) {
  useView.setState({ question });
}

const FRAMES_TO_APPEAR = 30;

/** A virtual list draws a card, and measures it, some frames before it can take the focus. */
export function focusCard(id: string) {
  useView.setState({ focused: id });
  function attempt(framesLeft: number) {
    if (framesLeft === 0 || useView.getState().focused !== id) return;
    const title = document.querySelector<HTMLElement>(`[data-card="${id}"] .tile-title`);
    title?.focus();
    if (document.activeElement !== title) requestAnimationFrame(() => attempt(framesLeft - 1));
  }
  requestAnimationFrame(() => attempt(FRAMES_TO_APPEAR));
}
