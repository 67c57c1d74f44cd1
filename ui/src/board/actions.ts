import { create } from "zustand";
import { request } from "../api/client";
import type { Board, Card, GateRun } from "../api/protocol";
import { showContext } from "../browser";
import { report, reportError } from "../components";
import { toProblem, type Problem } from "../lib/problem";
import { verdictOf } from "../proofs/ProofCard";
import { positionAt, toCells, type Drop } from "./places";
import { isInReview, referenceOf } from "./status";
import { allCards, putCard, useBoards } from "./store";
import { ask, cardOf, openCard, useView } from "./view";
import { describeWorkByHand } from "./workByHand";

type CardAction = "run" | "stop" | "merge" | "resolve" | "preview";

/** What the user last asked of each card, while it is under way or once it has failed. */
const useActions = create<Record<string, { doing?: CardAction; failure?: Problem }>>(() => ({}));

export function useCardAction({ id }: Card) {
  return useActions((actions) => actions[id]) ?? {};
}

export function dismissFailure({ id }: Card) {
  useActions.setState({ [id]: {} });
}

function isOpen({ id }: Card): boolean {
  return cardOf(useView.getState().side) === id;
}

function track(card: Card, doing: CardAction, action: () => Promise<unknown>) {
  useActions.setState({ [card.id]: { doing } });
  action().then(
    () => dismissFailure(card),
    (error: unknown) => {
      const failure = toProblem(error);
      useActions.setState({ [card.id]: { failure } });
      if (!isOpen(card)) report(`${referenceOf(card)}: ${failure.message}`, "bad");
    },
  );
}

export function runCard(card: Card) {
  track(card, "run", () => request("card.run", { card: card.id }));
}

export function stopCard(card: Card) {
  track(card, "stop", () => request("card.stop", { card: card.id }));
}

export function resolveConflict(card: Card) {
  track(card, "resolve", () => request("card.resolve", { card: card.id }));
}

export function previewCard(card: Card) {
  // The preview is shown beside the card's panel, which the comparison of attempts does without.
  if (card.attempt && !isOpen(card)) openCard(card);
  track(card, "preview", async () => {
    await request("card.preview", { card: card.id });
    if (isOpen(card)) useView.setState({ browsing: true });
    else showContext(null);
  });
}

function describeFailure({ command, ending, problems: [first] }: GateRun): string {
  const example = first ? ` Its first error is in \`${first.file}\`: ${first.message}` : "";
  return `\`${command}\` ended with ${ending}.${example}`;
}

/** The gate is run again, so one that failed before gets the chance to pass. */
export function mergeCard(card: Card, overrideGate = false) {
  track(card, "merge", async () => {
    const result = await request("card.merge", { card: card.id, overrideGate });
    const isDone = result.type === "merged" || result.type === "no_changes";
    if (isDone && isOpen(card)) useView.setState({ browsing: false });
    if (result.type === "unproved") {
      const verdicts = result.proofs.map((it) => `The proof ${it.name} ${verdictOf(it).words}.`);
      ask({ type: "override", card: card.id, failure: verdicts.join(" ") });
    }
    if (result.type === "gate_failed") {
      ask({ type: "override", card: card.id, failure: describeFailure(result.gate) });
    }
  });
}

export function mergeOrAsk(card: Card) {
  if (describeWorkByHand(card)) ask({ type: "merge", card: card.id });
  else mergeCard(card);
}

/** Moves are sent one after the other, so that quick keys arrive in their order. */
let lastMove = Promise.resolve();

/** Shows the card in its new place at once, and puts it back if the engine refuses. */
export function moveCard(board: Board, card: Card, drop: Drop): Promise<void> {
  const role = board.columns.find(({ id }) => id === drop.column)?.role;
  if (role === "done" && isInReview(card)) {
    openCard(card);
    mergeOrAsk(card);
    return Promise.resolve();
  }
  const { column, lane, before } = drop;
  const position = positionAt(toCells(allCards())(drop), before);
  const moved = { ...card, column, lane, position };
  putCard(moved);
  async function send() {
    try {
      await request("card.move", { card: card.id, ...drop });
    } catch (error) {
      if (useBoards.getState().cards.get(card.id) === moved) putCard(card);
      reportError(error);
    }
  }
  lastMove = lastMove.then(send);
  return lastMove;
}
