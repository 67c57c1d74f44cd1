import { History, ScanSearch, X } from "lucide-react";
import type { ProofReport } from "../../api/protocol";
import { Button, IconButton, Loading } from "../../components";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { BisectProgress, BisectView } from "./BisectView";
import { Progress } from "./Progress";
import { forgetSearch, isRunning, startBisect, startTrace, useSearch } from "./store";
import { TraceView } from "./TraceView";

interface CausesProps {
  project: string;
  report: ProofReport;
  onReverted?: () => void;
}

/** The two questions to ask of a proof that does not pass, and the answer to the last one. */
export function Causes({ project, report, onReverted }: CausesProps) {
  const { name, last } = report;
  const proof = { project, name };
  const newest = useSearch(project, report);
  const search = newest?.kind === "confirm" ? undefined : newest;
  const isBusy = isRunning(search);
  // One that got past its first page may have lost a button, which is a break too.
  const isBroken = last?.ending === "failed" || (last?.stills.length ?? 0) > 1;
  if (!isBusy && (last?.ending === "passed" || !isBroken)) return null;

  function reverted() {
    forgetSearch(proof);
    onReverted?.();
  }

  return (
    <>
      <div className="row wrap">
        <Button
          small
          icon={ScanSearch}
          disabled={isRunning(newest)}
          onClick={() => startTrace(project, report)}
        >
          Why is this value here?
        </Button>
        <Button
          small
          icon={History}
          disabled={isRunning(newest)}
          onClick={() => startBisect(project, report)}
        >
          When did it break?
        </Button>
        {search && !isBusy && (
          <IconButton small icon={X} label="Close the answer" onClick={() => forgetSearch(proof)} />
        )}
      </div>
      {search?.problem && <ProblemNotice problem={search.problem} />}
      {isBusy && search?.kind === "trace" && (
        <Progress proof={proof}>
          <Loading>Replaying under the debugger…</Loading>
        </Progress>
      )}
      {isBusy && search?.kind === "bisect" && <BisectProgress proof={proof} />}
      {search?.kind === "trace" && search.result && (
        <TraceView project={project} trace={search.result} />
      )}
      {search?.kind === "bisect" && search.result && (
        <BisectView proof={proof} found={search.result} onReverted={reverted} />
      )}
    </>
  );
}
