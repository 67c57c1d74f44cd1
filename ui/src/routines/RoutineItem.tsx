import { Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { CardStatus, Project, RoutineRun, RoutineSummary } from "../api/protocol";
import { allCards } from "../board/store";
import { openCard } from "../board/view";
import { Badge, Button, Confirm, IconButton, Notice, reportError } from "../components";
import { dateAndTime } from "../lib/time";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import { openSession } from "../sessions/store";
import { showBoard } from "../shell/layout";
import { RoutineDialog } from "./RoutineDialog";

function describeCard(status: CardStatus | null): string {
  if (!status) return "was deleted";
  switch (status.type) {
    case "failed":
      return `failed: ${status.message}`;
    case "over_budget":
      return "is over budget";
    case "attempts":
      return "has several attempts";
    case "conflict":
      return "has a merge conflict";
    case "idle":
      return "was stopped";
    case "review":
      return "is in review";
    case "done":
      return "is done";
    case "blocked":
    case "queued":
      return "is queued";
    case "waiting":
      return "is waiting for you";
    default:
      return "is running";
  }
}

function describe({ fault, card, cardStatus, outcome }: RoutineRun): string {
  if (fault) return `Not started: ${fault}`;
  if (card) return `Card #${card} ${describeCard(cardStatus)}`;
  if (outcome?.type === "failed") return `Failed: ${outcome.failure.message}`;
  if (outcome) return outcome.type === "done" ? "Done" : "Stopped";
  return "Started";
}

function Run({ project, run }: { project: string; run: RoutineRun }) {
  function open() {
    if (run.session) return void openSession(project, run.session).catch(reportError);
    const card = allCards().find(({ number }) => number === run.card);
    showBoard();
    if (card) openCard(card);
  }
  const wentWrong = run.fault !== null || (run.outcome ?? run.cardStatus)?.type === "failed";
  return (
    <li className="row">
      <span className="muted">
        {dateAndTime(run.at)}
        {run.byHand && ", manually"}
      </span>
      <span className={wentWrong ? "grow bad" : "grow"}>{describe(run)}</span>
      {(run.session ?? run.card) && (
        <Button small variant="quiet" onClick={open}>
          Open
        </Button>
      )}
    </li>
  );
}

export function RoutineItem({ project, summary }: { project: Project; summary: RoutineSummary }) {
  const { routine, timetable, history } = summary;
  const { name, prompt, paused, asCard, choices } = routine;
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const { run, busy, failure, dismiss } = useAction();
  const named = { project: project.path, name };
  const close = () => setDialog(undefined);
  const toggled = {
    project: project.path,
    replaces: name,
    routine: { ...routine, paused: !paused },
  };

  return (
    <article className="card page-item stack" aria-label={name}>
      <div className="row">
        <h2 className="truncate">{name}</h2>
        {paused && <Badge>paused</Badge>}
        {choices.loop && <Badge>loop {choices.loop}</Badge>}
        {asCard && <Badge>as a card</Badge>}
        <span className="grow" />
        <Button small busy={busy} onClick={() => run(() => request("routine.run", named))}>
          Run now
        </Button>
        <IconButton
          small
          icon={paused ? Play : Pause}
          label={paused ? "Resume" : "Pause"}
          onClick={() => run(() => request("routine.save", toggled))}
        />
        <IconButton small icon={Pencil} label="Edit" onClick={() => setDialog("edit")} />
        <IconButton small icon={Trash2} label="Delete" onClick={() => setDialog("delete")} />
      </div>
      <p className="truncate">{prompt}</p>
      <p className="muted small">
        {timetable.description}
        {!paused && ` Next: ${timetable.next.map(dateAndTime).join(" · ")}`}
      </p>
      {failure && (
        <Notice tone="bad" onDismiss={dismiss}>
          {failure.message}
        </Notice>
      )}
      {history[0] && (
        <details className="small">
          <summary className="muted">
            {count(history.length, "run")}. The last: {describe(history[0])}
          </summary>
          <ul>
            {history.map((past, index) => (
              <Run key={index} project={project.path} run={past} />
            ))}
          </ul>
        </details>
      )}
      {dialog === "edit" && <RoutineDialog project={project} saved={routine} onClose={close} />}
      {dialog === "delete" && (
        <Confirm
          title={`Delete ${name}?`}
          verb="Delete"
          action={() => request("routine.delete", named)}
          onClose={close}
        >
          Its history is deleted too. Its chats and cards stay.
        </Confirm>
      )}
    </article>
  );
}
