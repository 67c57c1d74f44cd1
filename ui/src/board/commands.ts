import type { LucideIcon } from "lucide-react";
import { GitMerge, GitPullRequest, Globe, Pencil, Play, Square, Trash2, Undo2 } from "lucide-react";
import type { Card, Project } from "../api/protocol";
import type { Command } from "../shell/command";
import { showBoard, useLayout } from "../shell/layout";
import { SHORTCUTS } from "../shell/shortcuts";
import { mergeCard, previewCard, runCard, stopCard } from "./actions";
import { rehearse } from "./Rehearsal";
import { canRun, canStop, hasWork, isBusy, isInReview, nameOf } from "./status";
import { allCards, useBoards } from "./store";
import { ask, cardOf, openCard, selectBoard, showSide, useView, type BoardDialog } from "./view";

export interface CardCommand {
  name: string;
  icon: LucideIcon;
  run: () => void;
}

/** All that can be done with a card as it is now. */
export function cardCommands(card: Card): CardCommand[] {
  const { id, run } = card;
  const isAtRest = hasWork(card) && !isBusy(card);
  const askAbout = (type: "delete" | "discard" | "pull_request") => () => ask({ type, card: id });
  const all: (CardCommand | false)[] = [
    canRun(card) && {
      name: hasWork(card) ? "Resume" : "Start",
      icon: Play,
      run: () => runCard(card),
    },
    canStop(card) && { name: "Stop", icon: Square, run: () => stopCard(card) },
    isInReview(card) && { name: "Merge", icon: GitMerge, run: () => mergeCard(card) },
    hasWork(card) && { name: "Open preview", icon: Globe, run: () => previewCard(card) },
    isInReview(card) &&
      run.branch !== null && {
        name: "Open a pull request…",
        icon: GitPullRequest,
        run: askAbout("pull_request"),
      },
    { name: "Edit", icon: Pencil, run: () => showSide({ type: "edit", card: id }) },
    isAtRest && { name: "Discard the work…", icon: Undo2, run: askAbout("discard") },
    { name: "Delete…", icon: Trash2, run: askAbout("delete") },
  ];
  return all.filter((command) => command !== false);
}

function openCardCommands(): Command[] {
  const card = useBoards.getState().cards.get(cardOf(useView.getState().side) ?? "");
  if (!card || useLayout.getState().view !== "board") return [];
  return cardCommands(card).map(({ name, run }) => ({ title: `#${card.number}: ${name}`, run }));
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
