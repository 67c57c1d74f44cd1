import {
  CircleAlert,
  CircleCheck,
  CircleX,
  Clock,
  GitMerge,
  History,
  type LucideIcon,
} from "lucide-react";
import type { Card, CardRun } from "../api/protocol";
import { LineCounts } from "../diff/Diff";
import { age, useNow } from "../lib/time";
import { count, dollars } from "../lib/words";
import { passes, passesWithoutFix } from "../proofs/ProofCard";
import { describeCost, spendingsOf } from "./attempts/spending";
import { describeClash } from "./Clash";
import { isBusy } from "./status";

interface Line {
  tone: "muted" | "accent" | "good" | "bad" | "waiting";
  /** Without an icon, the line shows the dot of a chat that works or waits. */
  icon?: LucideIcon;
  text: string;
}

function reviewLine({ evidence, clashes: [clash], mergeFailure }: CardRun): Line {
  if (evidence?.outdated) return { tone: "muted", icon: History, text: "Evidence is out of date" };
  if (clash) return { tone: "bad", icon: CircleX, text: describeClash(clash) };
  if (evidence?.gate?.passed === false)
    return { tone: "bad", icon: CircleX, text: "The gate fails" };
  if (evidence?.isPageLost) return { tone: "bad", icon: CircleX, text: "Its page did not open" };
  const faults = evidence ? evidence.consoleErrors.length + evidence.failedRequests.length : 0;
  if (faults > 0) return { tone: "bad", icon: CircleX, text: count(faults, "new page error") };
  if (evidence?.proofs.some((proof) => !passes(proof)))
    return { tone: "bad", icon: CircleX, text: "A proof does not pass" };
  if (mergeFailure) return { tone: "bad", icon: CircleX, text: "Its last merge was refused" };
  if (evidence?.proofs.some(passesWithoutFix))
    return { tone: "muted", icon: CircleAlert, text: "A proof passes on the old code too" };
  if (evidence?.gate ?? evidence?.proofs[0])
    return { tone: "good", icon: CircleCheck, text: "Checks pass" };
  return { tone: "muted", icon: CircleCheck, text: "Finished, and no gate ran" };
}

function lineOf(run: CardRun): Line | undefined {
  const { status, doing } = run;
  const active = (text: string): Line => ({ tone: "accent", text: doing ?? text });
  const fault = (text: string): Line => ({ tone: "bad", icon: CircleAlert, text });
  switch (status.type) {
    case "idle":
    case "attempts":
      return undefined;
    case "blocked":
      return { tone: "muted", icon: Clock, text: "Waiting for its dependencies" };
    case "queued":
      return { tone: "muted", icon: Clock, text: "Queued" };
    case "setting_up":
      return active("Setting up");
    case "working":
      return active("Working");
    case "checking":
      return active("Checking");
    case "merging":
      return active("Merging");
    case "waiting":
      return { tone: "waiting", text: "Waiting for you" };
    case "review":
      return reviewLine(run);
    case "conflict":
      return fault(`Conflict in ${count(status.files.length, "file")}`);
    case "failed":
      return fault(status.message);
    case "over_budget":
      return { tone: "waiting", text: "Over budget" };
    case "done":
      if (run.changed.files === 0) {
        return { tone: "muted", icon: CircleCheck, text: "Done, with no changes" };
      }
      return { tone: "muted", icon: GitMerge, text: "Merged" };
  }
}

export function StatusLine({ card }: { card: Card }) {
  const line = lineOf(card.run);
  if (!line) return null;
  const { tone, icon: Icon, text } = line;
  const activity = tone === "waiting" ? "waiting" : "working";
  return (
    <p className="status-line small" data-tone={tone}>
      <span className="status-mark">
        {Icon ? <Icon size={14} /> : <span className="activity" data-activity={activity} />}
      </span>
      <span className="tile-note">{text}</span>
    </p>
  );
}

function Progress({ run: { todos, steps, started, cost } }: { run: CardRun }) {
  const elapsed = age(started ?? Infinity, useNow());
  const facts = [
    todos ? `${todos[0]} of ${count(todos[1], "step")}` : steps > 0 && count(steps, "step"),
    elapsed !== "now" && elapsed,
    cost && dollars(cost),
  ].filter(Boolean);
  return facts.length > 0 && <p className="muted small">{facts.join(" · ")}</p>;
}

/** A card's progress while it runs, and the size of its diff afterwards. */
export function CardStats({ card }: { card: Card }) {
  const { changed } = card.run;
  const cost = card.droppedAttempts
    ? describeCost(spendingsOf(card))
    : card.run.cost && dollars(card.run.cost);
  if (isBusy(card)) return <Progress run={card.run} />;
  if (changed.files === 0 || card.role === "done") return null;
  return (
    <p className="row wrap muted small">
      <LineCounts {...changed} />
      {count(changed.files, "file")}
      {cost ? ` · ${cost}` : ""}
    </p>
  );
}
