import { request } from "../api/client";
import type { Board, Project } from "../api/protocol";
import { Confirm, Message, report } from "../components";
import { mergeCard } from "./actions";
import { DropDialog } from "./attempts/DropDialog";
import { StartDialog } from "./attempts/StartDialog";
import { BoardSettings, NewBoard } from "./BoardSettings";
import { hasAttempts, nameOf } from "./status";
import { findCard, useBoards } from "./store";
import { ask, cardOf, useView } from "./view";
import { describeWorkByHand } from "./workByHand";

const close = () => ask(undefined);

export function BoardDialogs({ project, board }: { project: Project; board: Board }) {
  const question = useView((view) => view.question);
  const card = useBoards((boards) => findCard(boards, cardOf(question)));
  if (question?.type === "new_board") return <NewBoard project={board.project} onClose={close} />;
  if (question?.type === "edit_board") return <BoardSettings board={board} onClose={close} />;
  if (!question || !card) return null;
  const keeps = question.type === "keep";
  if (keeps || (question.type === "discard" && (card.attempt ?? hasAttempts(card)))) {
    return <DropDialog key={card.id} project={project} card={card} keeps={keeps} onClose={close} />;
  }

  const params = { card: card.id };
  const name = <strong>{nameOf(card)}</strong>;
  const target = <code>{card.run.baseBranch ?? "the project"}</code>;
  switch (question.type) {
    case "attempts":
      return <StartDialog project={project} card={card} onClose={close} />;
    case "delete":
      return (
        <Confirm
          title="Delete this card?"
          verb="Delete"
          action={() => request("card.delete", params)}
          onClose={close}
        >
          {name} is permanently deleted, with its comments.
        </Confirm>
      );
    case "discard":
      return (
        <Confirm
          title="Discard this card’s work?"
          verb="Discard"
          action={() => request("card.discard", params)}
          onClose={close}
        >
          {card.run.branch ? (
            <>The branch and the worktree of {name} are deleted.</>
          ) : (
            <>What {name} changed in the project is undone.</>
          )}{" "}
          The card returns to the backlog. {describeWorkByHand(card)}
        </Confirm>
      );
    case "merge":
      return (
        <Confirm
          title="Merge this card now?"
          verb="Merge anyway"
          action={() => Promise.resolve(mergeCard(card))}
          onClose={close}
        >
          The worktree of {name} is removed after the merge. {describeWorkByHand(card)}
        </Confirm>
      );
    case "pull_request":
      return (
        <Confirm
          title="Open a pull request?"
          verb="Push and open"
          action={async () => report(`Opened ${await request("card.pullRequest", params)}`)}
          onClose={close}
        >
          This pushes <code>{card.run.branch}</code>, and opens a pull request against {target} with{" "}
          <code>gh</code>.
        </Confirm>
      );
    case "override":
      return (
        <Confirm
          title="Merge although a check does not pass?"
          verb="Merge anyway"
          action={() => Promise.resolve(mergeCard(card, true))}
          onClose={close}
        >
          Nothing was merged. <Message>{question.failure}</Message>
          <br />
          <br />
          If you merge {name} anyway, {target} gets code that has not passed this check.
        </Confirm>
      );
  }
}
