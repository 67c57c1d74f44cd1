import { History } from "lucide-react";
import type { ProofReport } from "../../api/protocol";
import { Button, Loading } from "../../components";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { passes } from "../ProofCard";
import { Progress } from "./Progress";
import { confirmFix, isRunning, useSearch } from "./store";

interface ConfirmFixProps {
  project: string;
  report: ProofReport;
  onChecked: () => void;
}

/** Offers to replay the code on which a proof failed, until that is seen to fail on today's data. */
export function ConfirmFix({ project, report, onChecked }: ConfirmFixProps) {
  const search = useSearch(project, report);
  const own = search?.kind === "confirm" ? search : undefined;
  if (isRunning(own)) {
    return (
      <Progress proof={{ project, name: report.name }}>
        <Loading>Replaying the old code and the new in a scratch worktree…</Loading>
      </Progress>
    );
  }
  if (!passes(report) || !report.oldCode || report.oldCode.type === "fails") return null;
  return (
    <>
      <div className="row">
        <Button
          small
          icon={History}
          disabled={isRunning(search)}
          onClick={() => void confirmFix(project, report).then(onChecked)}
        >
          Replay the old code on the same data
        </Button>
      </div>
      {own?.problem && <ProblemNotice problem={own.problem} />}
    </>
  );
}
