import { create } from "zustand";
import { request } from "../../api/client";
import type { Bisection, ProofReport, Trace } from "../../api/protocol";
import { toProblem, type Problem } from "../../lib/problem";

export interface NamedProof {
  project: string;
  name: string;
}

/** A search for a proof's cause. It runs while it has neither a result nor a problem. */
export type Search = { problem?: Problem; about: string } & (
  | { kind: "trace"; result?: Trace }
  | { kind: "bisect"; result?: Bisection }
  | { kind: "confirm"; result?: ProofReport }
);

// A bisect takes minutes, so it outlasts the view that started it.
const useSearches = create<Record<string, Search | undefined>>(() => ({}));

const keyOf = ({ project, name }: NamedProof) => JSON.stringify([project, name]);

/** An answer is about these steps and this failure, and says nothing of later ones. */
const subjectOf = ({ steps, before }: ProofReport) => JSON.stringify([steps, before?.at]);

export function isRunning(search: Search | undefined): boolean {
  return search !== undefined && !search.result && !search.problem;
}

export function useSearch(project: string, report: ProofReport): Search | undefined {
  const search = useSearches((searches) => searches[keyOf({ project, name: report.name })]);
  return isRunning(search) || search?.about === subjectOf(report) ? search : undefined;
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

export function startTrace(project: string, report: ProofReport) {
  const proof = { project, name: report.name };
  const search = { kind: "trace", about: subjectOf(report) } as const;
  void start(proof, search, async () => ({
    ...search,
    result: await request("cause.trace", { ...proof, logpoints: [] }),
  }));
}

export function startBisect(project: string, report: ProofReport) {
  const proof = { project, name: report.name };
  const search = { kind: "bisect", about: subjectOf(report) } as const;
  void start(proof, search, async () => ({
    ...search,
    result: await request("cause.bisect", proof),
  }));
}

export function confirmFix(project: string, report: ProofReport): Promise<void> {
  const proof = { project, name: report.name };
  const search = { kind: "confirm", about: subjectOf(report) } as const;
  return start(proof, search, async () => ({
    ...search,
    result: await request("cause.confirmFix", proof),
  }));
}

/** Stops the proof's search if it runs, and forgets it. */
export async function dropSearch(proof: NamedProof) {
  const search = useSearches.getState()[keyOf(proof)];
  if (isRunning(search)) {
    const { project } = proof;
    await (search?.kind === "bisect"
      ? request("cause.stop", { project })
      : request("proof.stop", proof));
  }
  forgetSearch(proof);
}
