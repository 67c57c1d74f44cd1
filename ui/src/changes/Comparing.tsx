import type { ComponentProps } from "react";
import { Loading, RetryButton } from "../components";
import { ProblemNotice } from "../shell/ProblemNotice";

interface ComparingProps {
  failure?: ComponentProps<typeof ProblemNotice>["problem"];
  onRetry: () => void;
}

/** The placeholder for a list of changes that is loading, or failed to load. */
export function Comparing({ failure, onRetry }: ComparingProps) {
  return (
    <div className="panel-body">
      {failure ? (
        <ProblemNotice problem={failure} actions={<RetryButton onClick={onRetry} />} />
      ) : (
        <Loading>Comparing…</Loading>
      )}
    </div>
  );
}
