import { Check, GitMerge, Pencil, Play, SendHorizontal, Square } from "lucide-react";
import type { ReactNode } from "react";
import { request } from "../../api/client";
import type { Card, LineComment } from "../../api/protocol";
import { isWritten, type Comment } from "../../changes/comments";
import { updateComments, useComments } from "../../changes/store";
import { Button } from "../../components";
import { useAction } from "../../lib/useAction";
import { count } from "../../lib/words";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { mergeOrAsk, previewCard, runCard, stopCard, useCardAction } from "../actions";
import { canHaveAttempts, canRun, canStop, hasWork, isInReview, runVerb } from "../status";
import { ask, showSide, useView } from "../view";
import { setNote, useUnsent } from "./notes";

function toLineComment({ path, line, text }: Comment): LineComment {
  return { place: { path, line: line.new ?? line.old ?? 0, removed: line.new === null }, text };
}

function SendBack({ card: { id }, note }: { card: Card; note: string }) {
  const written = useComments(id).filter(isWritten);
  const { run, busy, failure, dismiss } = useAction();

  async function send() {
    await request("card.sendBack", { card: id, text: note, lines: written.map(toLineComment) });
    updateComments(id, (all) => all.filter((comment) => !written.includes(comment)));
    setNote(id, undefined);
  }

  return (
    <div className="side-footer stack">
      {failure && <ProblemNotice title="Not sent" problem={failure} onDismiss={dismiss} />}
      <textarea
        className="input"
        rows={3}
        aria-label="What should change"
        placeholder="What should change?"
        autoFocus
        readOnly={busy}
        value={note}
        onChange={({ target }) => setNote(id, target.value)}
      />
      <div className="row wrap">
        <Button
          variant="primary"
          icon={SendHorizontal}
          busy={busy}
          disabled={!note.trim() && written.length === 0}
          onClick={() => run(send)}
        >
          Send back{written.length > 0 && ` with ${count(written.length, "comment")}`}
        </Button>
        <Button variant="quiet" onClick={() => setNote(id, undefined)}>
          Cancel
        </Button>
      </div>
    </div>
  );
}

interface FooterProps {
  card: Card;
  /** Stands in for the preview's button, where the page is shown already. */
  more?: ReactNode;
}

export function Footer({ card, more }: FooterProps) {
  const { id, run } = card;
  const { doing } = useCardAction(card);
  const note = useUnsent(({ notes }) => notes[id]);
  const written = useComments(id).filter(isWritten).length;
  const browsing = useView((view) => view.browsing);
  const isMerging = doing === "merge" || run.status.type === "merging";
  const canSendBack = hasWork(card) && !canStop(card) && !isMerging;

  if (card.role === "done") return null;
  if (note !== undefined) return <SendBack card={card} note={note} />;
  return (
    <div className="side-footer row wrap">
      {(isInReview(card) || isMerging) && (
        <Button variant="primary" icon={GitMerge} busy={isMerging} onClick={() => mergeOrAsk(card)}>
          Merge
        </Button>
      )}
      {card.attempt && (
        <Button
          variant={card.role === "review" ? "primary" : undefined}
          icon={Check}
          onClick={() => ask({ type: "keep", card: id })}
        >
          Keep…
        </Button>
      )}
      {canRun(card) && (
        <Button variant="primary" icon={Play} busy={doing === "run"} onClick={() => runCard(card)}>
          {runVerb(card)}
        </Button>
      )}
      {canStop(card) && (
        <Button icon={Square} busy={doing === "stop"} onClick={() => stopCard(card)}>
          Stop
        </Button>
      )}
      {canSendBack && (
        <Button onClick={() => setNote(id, "")}>
          Ask for changes{written > 0 && ` (${written})`}
        </Button>
      )}
      {more}
      {!more && hasWork(card) && !browsing && !isMerging && (
        <Button busy={doing === "preview"} onClick={() => previewCard(card)}>
          Open preview
        </Button>
      )}
      {!hasWork(card) && canHaveAttempts(card) && (
        <Button onClick={() => ask({ type: "attempts", card: id })}>Several attempts…</Button>
      )}
      {!hasWork(card) && !card.attempt && (
        <Button icon={Pencil} onClick={() => showSide({ type: "edit", card: id })}>
          Edit
        </Button>
      )}
    </div>
  );
}
