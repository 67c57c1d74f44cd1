import { create } from "zustand";
import { request } from "../api/client";
import { toProblem, type Problem } from "../lib/problem";

/** The replays that the user started in a project. */
interface Replays {
  running?: string;
  /** It grows with each replay that ends, so that the list is read again. */
  ended: number;
  problem?: Problem;
  batch?: AbortController;
}

const IDLE: Replays = { ended: 0 };

// Replays go on while another page is shown, and can still be stopped afterwards.
const useAll = create<Record<string, Replays | undefined>>(() => ({}));

const stateOf = (project: string) => useAll.getState()[project] ?? IDLE;

function update(project: string, change: Partial<Replays>) {
  useAll.setState({ [project]: { ...stateOf(project), ...change } });
}

export function useReplays(project: string): Replays {
  return useAll((all) => all[project] ?? IDLE);
}

export async function replayProofs(project: string, names: string[]): Promise<void> {
  if (stateOf(project).running !== undefined) return;
  const batch = new AbortController();
  update(project, { batch, problem: undefined });
  for (const name of names) {
    if (batch.signal.aborted) break;
    update(project, { running: name });
    await request("proof.run", { project, name }).catch((error: unknown) => {
      const problem = toProblem(error);
      // A proof may be deleted while it waits for its turn.
      const isGone = problem.code === "not_found";
      if (!batch.signal.aborted && !isGone) update(project, { problem });
    });
    update(project, { ended: stateOf(project).ended + 1 });
  }
  update(project, { running: undefined });
}

export async function stopReplays(project: string): Promise<void> {
  const { batch, running } = stateOf(project);
  batch?.abort();
  if (running !== undefined) await request("proof.stop", { project, name: running });
}

export function dismissProblem(project: string) {
  update(project, { problem: undefined });
}
