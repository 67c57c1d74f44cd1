import { request } from "../../api/client";
import type { Card, Project } from "../../api/protocol";
import { Confirm, reportError } from "../../components";
import { count } from "../../lib/words";
import { canStop } from "../status";
import { useAttemptsOf } from "../store";
import { letterOf, workerOf } from "./worker";

function Losses({ attempts, project }: { attempts: Card[]; project: Project }) {
  if (attempts.length === 0) return "There is no other attempt to remove.";
  const isOne = attempts.length === 1;
  return (
    <>
      {isOne ? "This attempt is" : "These attempts are"} removed for good, with{" "}
      {isOne
        ? "its server, worktree, branch and database copy"
        : "their servers, worktrees, branches and database copies"}
      :
      {attempts.map((attempt) => (
        <span key={attempt.id} className="attempt-loss">
          <strong>{letterOf(attempt)}</strong> {workerOf(attempt.choices, project)},{" "}
          {canStop(attempt)
            ? "which has not finished and is stopped"
            : `with ${count(attempt.run.changed.files, "changed file")}`}
        </span>
      ))}
      The chats stay, and so does the record of what was spent.
    </>
  );
}

interface DropDialogProps {
  project: Project;
  /** An attempt, or a card whose attempts all go. */
  card: Card;
  /** The attempt is the one that stays. */
  keeps: boolean;
  onClose: () => void;
}

/** Asks before attempts are removed. */
export function DropDialog({ project, card, keeps, onClose }: DropDialogProps) {
  const shown = useAttemptsOf(card.attempt?.of ?? card.id);
  // The board shows the choice at once, and the removal may take a while.
  const closeAndSend = (send: () => Promise<unknown>) => () => {
    onClose();
    send().catch(reportError);
    return Promise.resolve();
  };
  if (keeps) {
    return (
      <Confirm
        title={`Keep attempt ${letterOf(card)}?`}
        verb="Keep it"
        action={closeAndSend(() => request("card.keepAttempt", { attempt: card.id }))}
        onClose={onClose}
      >
        It becomes the work of{" "}
        <strong>
          #{card.number} {card.title}
        </strong>
        {canStop(card) ? ", and goes on." : ", to review and merge."}{" "}
        <Losses attempts={shown.filter(({ id }) => id !== card.id)} project={project} />
      </Confirm>
    );
  }
  const going = shown.filter(({ id }) => !card.attempt || id === card.id);
  return (
    <Confirm
      title={card.attempt ? `Drop attempt ${letterOf(card)}?` : "Discard all attempts?"}
      verb={card.attempt ? "Drop" : "Discard"}
      action={closeAndSend(() => request("card.discard", { card: card.id }))}
      onClose={onClose}
    >
      {going.length === shown.length && "The card returns to the backlog. "}
      <Losses attempts={going} project={project} />
    </Confirm>
  );
}
