import { GitMerge, Lock, MessageSquare, Play } from "lucide-react";
import { memo, useLayoutEffect, useRef, type MouseEvent } from "react";
import type { Card } from "../../api/protocol";
import { Badge, BlobImage, Button } from "../../components";
import { AttachmentChips } from "../../composer/Attachments";
import { count } from "../../lib/words";
import { CardLocation } from "../../workspaces/CardLocation";
import { runCard, useCardAction } from "../actions";
import { canRun, hasAttempts, nameOf, runVerb } from "../status";
import { CardStats, StatusLine } from "../StatusLine";
import { useBoards } from "../store";
import { cardOf, focusCard, openCard, useView } from "../view";
import { GHOST_ID, useDrag } from "./drag";
import { TileAsk, useAskOf } from "./TileAsk";
import { TileAttempts } from "./TileAttempts";

const PICKS_SHOWN = 2;

/** "#3, #5": the card's dependencies that are not done. */
function useAwaited({ after }: Card): string {
  return useBoards(({ cards }) => {
    if (after.length === 0) return "";
    const open = [...cards.values()].filter(
      (it) => it.role !== "done" && after.includes(it.number),
    );
    return open.map(({ number }) => `#${number}`).join(", ");
  });
}

function Tags({ card }: { card: Card }) {
  const awaited = useAwaited(card);
  const picks = card.attachments.filter(({ type }) => type === "pick").slice(0, PICKS_SHOWN);
  return (
    <div className="tile-tags row wrap">
      {card.role !== "done" && <CardLocation card={card} />}
      {card.labels.map((label) => (
        <Badge key={label}>
          <span className="tile-label truncate">{label}</span>
        </Badge>
      ))}
      {awaited && (
        <Badge>
          <Lock size={12} /> <span className="truncate">after {awaited}</span>
        </Badge>
      )}
      <AttachmentChips attachments={picks} project={card.project} />
    </div>
  );
}

function pictureOf({ role, run, attachments }: Card) {
  if (role === "done") return undefined;
  const page = run.evidence ? run.evidence.after : run.before?.image;
  return page ?? attachments.find((it) => it.type === "image")?.image;
}

function StartButton({ card }: { card: Card }) {
  const { doing } = useCardAction(card);
  function start() {
    runCard(card);
    // This button is about to go, and the focus would be lost with it.
    focusCard(card.id);
  }
  return (
    <Button small icon={Play} busy={doing === "run"} onClick={start}>
      {runVerb(card)}
    </Button>
  );
}

function TargetBranch({ branch }: { branch: string }) {
  return (
    <span className="tile-branch row" title={`Target branch: ${branch}`}>
      <GitMerge size={12} role="img" aria-label="Target branch" />
      <span className="truncate">{branch}</span>
    </span>
  );
}

/** A card that changes its column is drawn again there, and takes the focus along if it had it. */
function useFocusFollowsCard(id: string) {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const tile = ref.current;
    return () => {
      if (tile?.contains(document.activeElement)) focusCard(id);
    };
  }, [id]);
  return ref;
}

export const Tile = memo(function Tile({ card }: { card: Card }) {
  const { id, number, title, comments, run } = card;
  const isOpen = useView(({ side }) => cardOf(side) === id);
  const isDragged = useDrag((drag) => drag.card?.id === id);
  const isDropBefore = useDrag(({ drop }) => drop?.before === id);
  const ask = useAskOf(card);
  const picture = pictureOf(card);
  const ref = useFocusFollowsCard(id);

  function onClick({ target }: MouseEvent) {
    const isControl =
      target instanceof Element && target.closest("button:not(.tile-title), dialog");
    if (!isControl) openCard(card);
  }

  return (
    <div className="tile-slot" data-drop-before={isDropBefore}>
      <article
        ref={ref}
        className="tile"
        aria-label={nameOf(card)}
        aria-current={isOpen}
        data-card={id}
        data-status={run.status.type}
        data-dragged={isDragged}
        onClick={onClick}
        onFocus={() => useView.setState({ focused: id, listening: id })}
      >
        <div className="tile-top row muted">
          <span className="tile-number">#{number}</span>
          {run.baseBranch && <TargetBranch branch={run.baseBranch} />}
          {comments.length > 0 && (
            <span className="row" title={count(comments.length, "comment")}>
              <MessageSquare size={12} /> {comments.length}
            </span>
          )}
        </div>
        <button type="button" className="tile-title">
          {title}
        </button>
        {picture && <BlobImage image={picture} alt="" className="tile-picture" />}
        <Tags card={card} />
        <StatusLine card={card} />
        {hasAttempts(card) && <TileAttempts card={card} />}
        {ask ? <TileAsk card={card} item={ask} /> : <CardStats card={card} />}
        {canRun(card) && <StartButton card={card} />}
      </article>
    </div>
  );
});

export function DraggedTile() {
  const card = useDrag((drag) => drag.card);
  const width = useDrag((drag) => drag.width);
  if (!card) return null;
  return (
    <div id={GHOST_ID} className="tile tile-ghost" style={{ width }} aria-hidden>
      <span className="tile-top muted">#{card.number}</span>
      <strong>{card.title}</strong>
    </div>
  );
}
