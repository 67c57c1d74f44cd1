import { useCallback, useState } from "react";
import { toProblem, type Problem } from "./problem";

/** Tracks something that the user started: whether it runs, and why it failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Problem>();

  function run(action: () => Promise<unknown>) {
    setBusy(true);
    setFailure(undefined);
    action()
      .catch((error: unknown) => setFailure(toProblem(error)))
      .finally(() => setBusy(false));
  }

  const dismiss = useCallback(() => setFailure(undefined), []);
  return { run, busy, failure, dismiss };
}
