import { create } from "zustand";
import { request } from "../../api/client";
import type { Bisection, Trace } from "../../api/protocol";
import { toProblem, type Problem } from "../../lib/problem";

export interface NamedProof {
  project: string;
  name: string;
}

/** A search for a proof's cause. It runs while it has neither a result nor a problem. */
export type Search = { problem?: Problem } & (
  { kind: "trace"; result?: Trace } | { kind: "bisect"; result?: Bisection }
);

// A bisect takes minutes, so it outlasts the view that started it.
const useSearches = create<Record<string, Search | undefined>>(() => ({}));

const keyOf = ({ project, name }: NamedProof) => JSON.stringify([project, name]);

export function useSearch(proof: NamedProof): Search | undefined {
  return useSearches((searches) => searches[keyOf(proof)]);
}

export function forgetSearch(proof: NamedProof) {
  useSearches.setState({ [keyOf(proof)]: undefined });
}

async function start(proof: NamedProof, search: Search, finish: () => Promise<Search>) {
  const key = keyOf(proof);
  useSearches.setState({ [key]: search });
  const ended = await finish().catch((error: unknown) => ({
    ...search,
    problem: toProblem(error),
  }));
  if (useSearches.getState()[key] === search) useSearches.setState({ [key]: ended });
}

export function startTrace(proof: NamedProof) {
  void start(proof, { kind: "trace" }, async () => ({
    kind: "trace",
    result: await request("cause.trace", { ...proof, logpoints: [] }),
  }));
}

export function startBisect(proof: NamedProof) {
  void start(proof, { kind: "bisect" }, async () => ({
    kind: "bisect",
    result: await request("cause.bisect", proof),
  }));
}

export async function stopBisect(proof: NamedProof) {
  await request("cause.stop", { project: proof.project });
  forgetSearch(proof);
}
