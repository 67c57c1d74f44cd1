import { useEffect } from "react";
import type { Board, Project } from "../api/protocol";
import { Boundary, RetryButton, Loading, onFirstUse } from "../components";
import { ProjectNotices } from "../projects/ProjectNotices";
import { Divider } from "../shell/Divider";
import { createPersistedStore } from "../shell/persisted";
import { ProblemNotice } from "../shell/ProblemNotice";
import { ShowSidebarButton } from "../shell/ShowSidebarButton";
import "./board.css";
import { followKeptAttempts } from "./attempts/handOver";
import { BoardBrowser } from "./BoardBrowser";
import { BoardDialogs } from "./BoardDialogs";
import { BoardHeader, focusSearch } from "./BoardHeader";
import { Grid } from "./columns/Grid";
import { CardEditor } from "./editor/CardEditor";
import { RehearsalPanel } from "./Rehearsal";
import { CardPanel } from "./review/CardPanel";
import { findCard, followBoards, useBoards } from "./store";
import { cardOf, closeComparison, closeSide, showSide, useShownBoard, useView } from "./view";

const Comparison = onFirstUse(async () => (await import("./attempts/Comparison")).Comparison);

followKeptAttempts();

/** The side panel is to the right of its divider, so the right arrow narrows it. */
const SIDE_RANGE = { min: 340, max: 1200, step: -20, initial: 400 };

const useSideWidth = createPersistedStore("board-side", { width: SIDE_RANGE.initial });

interface Props {
  project: Project;
  board: Board;
}

function useSideContent({ project, board }: Props) {
  const side = useView((view) => view.side);
  const card = useBoards((boards) => findCard(boards, cardOf(side)));
  switch (side?.type) {
    case undefined:
      return undefined;
    case "rehearsal":
      return <RehearsalPanel project={project.path} />;
    case "new":
      return <CardEditor key="new" project={project} board={board} columnId={side.column} />;
    case "edit":
      return card && <CardEditor key={card.id} project={project} board={board} card={card} />;
    case "card":
      return card && <CardPanel key={card.id} project={project} card={card} tab={side.tab} />;
  }
}

/** The board's shortcuts have no modifier, so they give way to a field, a menu or a page that has the focus. */
function onKeyDown(event: KeyboardEvent) {
  const { key, target, ctrlKey, metaKey, altKey, defaultPrevented } = event;
  if (defaultPrevented || ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
  if (target.closest("dialog, [role=menu], .browser-panel, .card-page") || event.isComposing)
    return;
  const isInField = target.matches("input, textarea, select");
  if (key === "Escape" && !useView.getState().side && !isInField) closeComparison();
  else if (key === "Escape") closeSide();
  else if (key === "n" && !isInField) showSide({ type: "new" });
  else if (key === "/" && !isInField) focusSearch();
  else return;
  event.preventDefault();
}

function LoadedBoard({ project, board }: Props) {
  const { width } = useSideWidth();
  const browsing = useView((view) => view.browsing);
  const comparing = useView((view) => view.comparing);
  const compared = useBoards(({ cards }) => cards.get(comparing ?? ""));
  const side = useSideContent({ project, board });

  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <>
      <section className="board" aria-label="Board">
        {browsing && side ? (
          <BoardBrowser project={project} />
        ) : compared ? (
          <Comparison project={project} card={compared} />
        ) : (
          <>
            <BoardHeader board={board} />
            <div className="chat-notices stack">
              <ProjectNotices project={project} />
            </div>
            <Grid key={board.id} board={board} />
          </>
        )}
      </section>
      {side && (
        <>
          <Divider
            label="Width of the card"
            value={width}
            range={SIDE_RANGE}
            valueAt={(x, whole) => whole - x}
            onChange={(width) => useSideWidth.setState({ width })}
          />
          <div className="board-side" style={{ width }}>
            <Boundary>{side}</Boundary>
          </div>
        </>
      )}
      <BoardDialogs project={project} board={board} />
    </>
  );
}

export function BoardView({ project }: { project: Project }) {
  const board = useShownBoard(project.path);
  const problem = useBoards((boards) => boards.problem);
  if (board && !problem) return <LoadedBoard project={project} board={board} />;
  const retry = <RetryButton onClick={() => followBoards(project.path)} />;
  return (
    <section className="board" aria-label="Board">
      <header className="bar row">
        <ShowSidebarButton />
        <h1>Board</h1>
      </header>
      <div className="empty-state">
        {problem ? (
          <ProblemNotice title="The board could not be read" problem={problem} actions={retry} />
        ) : (
          <Loading>Opening the board…</Loading>
        )}
      </div>
    </section>
  );
}
