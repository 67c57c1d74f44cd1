import { CircleCheck, CircleDashed, CircleHelp, CircleX } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ProofReport, ProofRun } from "../api/protocol";
import { Badge, Notice } from "../components";
import { Comparison, type Side } from "./Comparison";
import type { Work } from "./RegionDialog";

const VERDICTS = {
  passed: { icon: CircleCheck, tone: "good", words: "passes" },
  failed: { icon: CircleX, tone: "bad", words: "fails" },
  could_not_run: { icon: CircleHelp, tone: "plain", words: "could not run" },
  none: { icon: CircleDashed, tone: "plain", words: "not replayed yet" },
} as const;

export function verdictOf({ last }: ProofReport) {
  return VERDICTS[last?.ending ?? "none"];
}

export function passes({ last }: ProofReport): boolean {
  return last?.ending === "passed";
}

export function passesWithoutFix(report: ProofReport): boolean {
  return passes(report) && report.oldCode?.type === "passes";
}

function historyOf(report: ProofReport): string {
  const { before, last, oldCode } = report;
  if (!before) return "never seen to fail";
  if (!passes(report)) return "seen to fail";
  if (oldCode?.type === "fails") return "the old code fails on the same data";
  if (oldCode?.type === "passes") return "the old code passes too";
  if (last?.writes) return "failed before, on other data";
  return oldCode ? "failed before, perhaps on other data" : "seen to fail";
}

function sideOf(name: string, run: ProofRun, steps: string[], step: number): Side {
  const { stills, ending, message } = run;
  const endedHere = ending !== "passed" && step === stills.length - 1;
  if (step >= stills.length) return { name, note: "It did not get this far." };
  const failed = endedHere && ending === "failed";
  // The step's own words are right above the picture.
  const cause = message?.replace(`Step ${step}: ${steps[step]}. `, "");
  return { name, ...stills[step], failed, note: failed ? cause : undefined };
}

function Replays({ report: { steps, before, last }, work }: ProofCardProps) {
  const shown = last?.ending === "passed" ? (before ?? last) : last;
  const telling = (shown?.stills.length ?? 0) - 1;
  const [chosen, setChosen] = useState<number>();
  const step = chosen ?? telling;

  const sides = last && step >= 0 ? [sideOf("Now", last, steps, step)] : [];
  if (before && last?.ending === "passed") {
    const regions = step === telling ? last.regions : [];
    sides.splice(0, 1, sideOf("Before", before, steps, step), {
      ...sideOf("After", last, steps, step),
      regions,
    });
  }
  return (
    <>
      <ol className="proof-steps small">
        {steps.map((words, index) => (
          <li key={index}>
            <button
              type="button"
              className="row"
              aria-current={index === step}
              onClick={() => setChosen(index)}
            >
              <span className="proof-number muted">{index || ""}</span> {words}
            </button>
          </li>
        ))}
      </ol>
      {last?.ending === "could_not_run" && <Notice icon={CircleHelp}>{last.message}</Notice>}
      {last?.writes && (
        <p className="muted small">
          It writes data with <code>{last.writes.join(", ")}</code>, and has no reset command and no
          unique value. So each replay starts on other data than the last.
        </p>
      )}
      <Comparison sides={sides} work={work} />
    </>
  );
}

interface ProofCardProps {
  report: ProofReport;
  work?: Work;
  actions?: ReactNode;
  /** A folded card shows only its heading. */
  folded?: boolean;
  children?: ReactNode;
}

export function ProofCard({ report, work, actions, folded, children }: ProofCardProps) {
  const { icon: Icon, tone, words } = verdictOf(report);
  const { name, author, steps, oldCode } = report;
  return (
    <article className="card proof stack" aria-label={`Proof ${name}`}>
      <div className="row wrap">
        <Icon size={15} className={tone === "plain" ? "muted" : tone} />
        <strong className="truncate">{name}</strong>
        <Badge tone={tone}>{words}</Badge>
        <span className="muted small grow">
          {steps.length > 0 &&
            `${author === "agent" ? "The agent’s" : "Yours"} · ${historyOf(report)}`}
          {report.change && " · as last accepted"}
        </span>
        {actions}
      </div>
      {passesWithoutFix(report) && (
        <Notice tone="waiting" title="This pass shows no fix">
          The code on which the proof failed passes it too. The data, an ignored file or the timing
          has changed.
        </Notice>
      )}
      {passes(report) && oldCode?.type === "unknown" && (
        <Notice icon={CircleHelp} title="The old code could not be compared on the same data">
          {oldCode.reason}
        </Notice>
      )}
      {children}
      {!folded && <Replays key={report.last?.at} report={report} work={work} />}
    </article>
  );
}

export function ProofCards({ reports, work }: { reports: ProofReport[]; work?: Work }) {
  return reports.map((report, index) => <ProofCard key={index} report={report} work={work} />);
}
