import { create } from "zustand";
import { request } from "../api/client";
import type { GitOutcome, GitTask } from "../api/protocol";
import { toProblem } from "../lib/problem";
import { withEntry } from "../shell/persisted";
import { refreshChanges, type Git } from "./store";

interface Attempt {
  task: GitTask;
  /** Absent while the task runs. */
  outcome?: GitOutcome;
}

/** Each checkout's last task. It goes on while the user looks elsewhere. */
const useAttempts = create<{ byCheckout: Record<string, Attempt> }>(() => ({ byCheckout: {} }));

function setAttempt({ state }: Git, attempt: Attempt | undefined) {
  useAttempts.setState(({ byCheckout }) => ({
    byCheckout: withEntry(byCheckout, state.checkout, attempt),
  }));
}

export function useAttempt({ state }: Git): Attempt | undefined {
  return useAttempts(({ byCheckout }) => byCheckout[state.checkout]);
}

export function useIsBusy(git: Git): boolean {
  const attempt = useAttempt(git);
  return attempt !== undefined && !attempt.outcome;
}

export function dismissOutcome(git: Git) {
  setAttempt(git, undefined);
}

interface TaskOptions {
  /** The user agreed to change the files under a running turn. */
  confirmed?: boolean;
  /** Runs first, as a part of the task. */
  prepare?: () => Promise<unknown>;
  /** Takes back what `prepare` did, where the task was not done. */
  rollBack?: () => Promise<unknown>;
}

/** Returns whether the task was done. The panel shows why, where it was not. */
export async function runTask(git: Git, task: GitTask, options: TaskOptions = {}) {
  const last = useAttempts.getState().byCheckout[git.state.checkout];
  if (last && !last.outcome) return false;
  setAttempt(git, { task });
  let outcome: GitOutcome;
  try {
    await options.prepare?.();
    const confirmed = options.confirmed ?? false;
    outcome = await request("git.run", { place: git.place, task, confirmed });
  } catch (error) {
    outcome = { type: "refused", reason: "other", message: toProblem(error).message, output: "" };
  }
  // It fails where there is nothing to take back, and the task's own failure is the one to show.
  if (outcome.type !== "done") await options.rollBack?.().catch(() => {});
  setAttempt(git, { task, outcome });
  refreshChanges();
  return outcome.type === "done";
}
