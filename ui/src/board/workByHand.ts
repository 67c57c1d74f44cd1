import type { Card } from "../api/protocol";
import { useUnsaved } from "../files/store";
import { runningPrograms } from "../terminal/store";

/** Tells what the user has under way in a card's worktree, which goes with a merge or a discard. */
export function describeWorkByHand({ project, number, run }: Card): string {
  const programs = run.session ? runningPrograms(run.session) : [];
  const unsaved = Object.values(useUnsaved.getState().files)
    .filter(({ scope, copy }) => scope.project === project && copy.card === number)
    .map(({ path }) => path);
  const sentences = [
    programs.length > 0 && `Its terminals close, which stops ${programs.join(", ")}.`,
    unsaved.length > 0 && `Your edits to ${unsaved.join(", ")} are not saved in it.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
