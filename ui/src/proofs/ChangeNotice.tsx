import { FileDiff } from "lucide-react";
import { request } from "../api/client";
import type { ProofChange, ProofReport } from "../api/protocol";
import { Button, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { ProblemNotice } from "../shell/ProblemNotice";

const TITLES = {
  edited: "A command changed this proof",
  broken: "A command broke this proof’s file",
  deleted: "A command deleted this proof",
} as const;

interface Changed {
  report: ProofReport;
  change: ProofChange;
}

/** The steps that only one of the two versions has. */
function Differences({ report, change }: Changed) {
  if (change.type === "deleted") return null;
  if (change.type === "broken") return <p>{change.message}</p>;
  const gone = report.steps.filter((step) => !change.steps.includes(step));
  const added = change.steps.filter((step) => !report.steps.includes(step));
  return (
    <ul className="proof-differences small">
      {gone.map((step, index) => (
        <li key={`gone-${index}`}>
          <strong>Accepted</strong> {step}
        </li>
      ))}
      {added.map((step, index) => (
        <li key={`added-${index}`}>
          <strong>New</strong> {step}
        </li>
      ))}
      {change.author !== report.author && <li>Its author changed.</li>}
      {gone.length + added.length === 0 && change.steps.join() !== report.steps.join() && (
        <li>Its steps were reordered, repeated or dropped.</li>
      )}
    </ul>
  );
}

interface ChangeNoticeProps extends Changed {
  project: string;
  onSettled: () => void;
}

export function ChangeNotice({ project, report, change, onSettled }: ChangeNoticeProps) {
  const { run, busy, failure, dismiss } = useAction();

  function settle(method: "proof.accept" | "proof.restore") {
    run(async () => {
      await request(method, { project, name: report.name });
      onSettled();
    });
  }

  const actions = (
    <>
      <Button small disabled={busy} onClick={() => settle("proof.accept")}>
        {change.type === "deleted" ? "Accept the deletion" : "Accept the new version"}
      </Button>
      <Button small disabled={busy} onClick={() => settle("proof.restore")}>
        Restore the file
      </Button>
    </>
  );
  return (
    <>
      <Notice tone="waiting" icon={FileDiff} title={TITLES[change.type]} actions={actions}>
        <p>The last accepted version applies until you accept the change.</p>
        <Differences report={report} change={change} />
      </Notice>
      {failure && <ProblemNotice problem={failure} onDismiss={dismiss} />}
    </>
  );
}
