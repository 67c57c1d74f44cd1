import type { LucideIcon } from "lucide-react";
import {
  Check,
  Columns3,
  GitMerge,
  GitPullRequest,
  Globe,
  Pencil,
  Play,
  Square,
  Trash2,
  Undo2,
} from "lucide-react";
import type { Card, Project } from "../api/protocol";
import { report } from "../components";
import type { Command } from "../shell/command";
import { showBoard, useLayout } from "../shell/layout";
import { SHORTCUTS } from "../shell/shortcuts";
import { mergeOrAsk, previewCard, runCard, stopCard } from "./actions";
import { rehearse } from "./Rehearsal";
import {
  canHaveAttempts,
  canRun,
  canStop,
  hasAttempts,
  hasWork,
  isBusy,
  isInReview,
  nameOf,
  referenceOf,
  runVerb,
} from "./status";
import { allCards, attemptsOf, findCard, useBoards } from "./store";
import { ask, cardOf, openCard, selectBoard, showSide, useView, type BoardDialog } from "./view";

export interface CardCommand {
  name: string;
  icon: LucideIcon;
  run: () => void;
}

type CardQuestion = "delete" | "discard" | "pull_request" | "attempts" | "keep";

/** All that can be done with a card as it is now. */
export function cardCommands(card: Card): CardCommand[] {
  const { id, run } = card;
  const isAtRest = hasWork(card) && !isBusy(card);
  const askAbout = (type: CardQuestion) => () => ask({ type, card: id });
  const isOnBoard = !card.attempt;
  const all: (CardCommand | false)[] = [
    canRun(card) && {
      name: runVerb(card),
      icon: Play,
      run: () => runCard(card),
    },
    canStop(card) && { name: "Stop", icon: Square, run: () => stopCard(card) },
    canHaveAttempts(card) && {
      name: "Several attempts…",
      icon: Columns3,
      run: askAbout("attempts"),
    },
    !isOnBoard && { name: "Keep this attempt…", icon: Check, run: askAbout("keep") },
    isInReview(card) && { name: "Merge", icon: GitMerge, run: () => mergeOrAsk(card) },
    hasWork(card) && { name: "Open preview", icon: Globe, run: () => previewCard(card) },
    isInReview(card) &&
      run.branch !== null && {
        name: "Open a pull request…",
        icon: GitPullRequest,
        run: askAbout("pull_request"),
      },
    isOnBoard && { name: "Edit", icon: Pencil, run: () => showSide({ type: "edit", card: id }) },
    isOnBoard && isAtRest && { name: "Discard the work…", icon: Undo2, run: askAbout("discard") },
    hasAttempts(card) && { name: "Discard all attempts…", icon: Undo2, run: askAbout("discard") },
    !isOnBoard && { name: "Drop this attempt…", icon: Undo2, run: askAbout("discard") },
    isOnBoard && !hasAttempts(card) && { name: "Delete…", icon: Trash2, run: askAbout("delete") },
  ];
  return all.filter((command) => command !== false);
}

function openCardCommands(): Command[] {
  const { side, comparing } = useView.getState();
  if (useLayout.getState().view !== "board") return [];
  const boards = useBoards.getState();
  const compared = attemptsOf(boards, comparing).map(({ id }) => id);
  return [...new Set([cardOf(side), comparing, ...compared])].flatMap((id) => {
    const card = findCard(boards, id);
    if (!card) return [];
    return cardCommands(card).map(({ name, run }) => ({
      title: `${referenceOf(card)}: ${name}`,
      run,
    }));
  });
}

/** Acts on the card that is open, or else on the one that has the focus. */
function startOrCompareAttempts() {
  const { side, comparing, focused } = useView.getState();
  const card = findCard(useBoards.getState(), cardOf(side) ?? comparing ?? focused);
  showBoard();
  if (!card) report("Open a card first. It can then be run several times, side by side.");
  else if (canHaveAttempts(card)) ask({ type: "attempts", card: card.id });
  else if (hasAttempts(card) || card.attempt) openCard(card);
  else
    report(`${referenceOf(card)} is ${card.role === "done" ? "done" : "at work. Stop it first"}.`);
}

export function boardCommands({ path }: Project): Command[] {
  const askOnBoard = (question: BoardDialog) => () => {
    showBoard();
    ask(question);
  };
  return [
    ...openCardCommands(),
    { title: "Board", shortcut: SHORTCUTS.board, run: showBoard },
    { title: "New card", run: () => showSide({ type: "new" }) },
    {
      title: "Several attempts at a card: start or compare",
      shortcut: SHORTCUTS.attempts,
      run: startOrCompareAttempts,
    },
    { title: "Rehearse the cards in review", run: () => rehearse(path) },
    {
      title: "Edit the columns and lanes, or the workspaces",
      run: askOnBoard({ type: "edit_board" }),
    },
    { title: "New board", run: askOnBoard({ type: "new_board" }) },
  ];
}

export function boardDestinations(): Command[] {
  const { boards = [] } = useBoards.getState();
  return [
    ...boards.map(({ name, project, id }) => ({
      title: name,
      kind: "Board",
      run: () => selectBoard(project, id),
    })),
    ...allCards().map((card) => ({ title: nameOf(card), kind: "Card", run: () => openCard(card) })),
  ];
}
