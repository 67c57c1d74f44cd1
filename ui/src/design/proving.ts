import { request } from "../api/client";
import type { Proof, ProofReport, ProofRun, ProofStep, ProofTarget } from "../api/protocol";
import { toProblem } from "../lib/problem";
import { firstSetup, proofOf, USUAL_SIGN_IN } from "../proofs/SetupFields";
import { withLastingTarget } from "./earlierProofs";
import { cssOf } from "./properties";
import type { Adjustment, Original, Pin } from "./store";

/** A replay's message cuts a value short after more than this. */
const QUOTED_LENGTH = 150;
const MOUSE_AWAY: ProofStep = { action: "hover", selector: "html", position: [0, 0] };

type Adjusted = Pin & { original: Original };

/** No replay got to the element as the user saw it. */
export class UnprovedError extends Error {
  readonly pin: string;

  constructor(pin: string, message: string) {
    super(message);
    this.pin = pin;
  }
}

function wantedOf(property: string, adjustment: Adjustment): string {
  // The browser computes an infinite radius as its largest number.
  const computed = adjustment.computed?.replace(/[\d.]+e\+\d+px/g, "9999px");
  return computed ?? adjustment.token?.resolved ?? cssOf(property, adjustment);
}

function expectationOf(pin: Adjusted, batch: Pin[]): ProofStep {
  const renamed = batch.flatMap((it) => (it.text === undefined ? [] : (it.original?.text ?? [])));
  const lasts = ({ hasText }: ProofTarget) =>
    !hasText || !renamed.some((text) => text.includes(hasText) || hasText.includes(text));
  const target = pin.original.targets.find(lasts);
  const text = pin.text?.replace(/\s+/g, " ").trim();
  const isCaption = pin.pick.html.startsWith("<input");
  const wanted = Object.entries(pin.style).map(([name, it]) => [name, wantedOf(name, it)] as const);
  const style = wanted.length > 0 ? Object.fromEntries(wanted) : undefined;
  return { action: "expect", ...target, [isCaption ? "value" : "text"]: text, style };
}

/** The ways to the element that are worth a replay, the likeliest first. */
export function proofsFor(pin: Adjusted, name: string, batch: Pin[]): Proof[] {
  const { original, recording } = pin;
  const { width, height, mobile } = original.viewport;
  const viewport = { width, height, mobile: mobile || undefined };
  const expectation = expectationOf(pin, batch);
  const colorScheme = original.scheme ?? undefined;
  const direct: Proof = { url: original.url, author: "person", viewport, colorScheme, steps: [] };
  const byAddress = [undefined, recording?.isSignedIn ? USUAL_SIGN_IN : name].map((signIn) => ({
    ...direct,
    signIn,
    steps: [expectation],
  }));
  if (!recording) return byAddress;

  const steps = recording.proof.steps.map((step) => withLastingTarget(step, batch));
  const start = steps.length > 0 ? recording.proof.viewport : viewport;
  const reached = steps.findLast((step) => step.viewport)?.viewport ?? start;
  if (reached?.width !== width) steps.push({ action: "resize", viewport });
  // The row of a record that the steps save is another in each replay.
  const row = recording.picked?.target;
  const isSavedRow = row?.hasText !== undefined && recording.savedValues.includes(row.hasText);
  const last = isSavedRow && pin.text === undefined ? { ...expectation, ...row } : expectation;
  const setup = firstSetup(recording);
  const way = (signIn: string | undefined, ...more: ProofStep[]) => ({
    ...proofOf(recording, [...steps, ...more, last], { ...setup, signIn }),
    viewport: start,
    colorScheme,
  });
  // A theme that the user chose on the page is in its storage.
  const withState = recording.hasState ? name : setup.signIn;
  const bySteps = [way(setup.signIn), way(withState)];
  // The replay's mouse stays where it last clicked, and gives that element its hover style.
  if (steps.some(({ action }) => action === "click")) {
    bySteps.push(way(setup.signIn, MOUSE_AWAY), way(withState, MOUSE_AWAY));
  }
  // Steps that write would do so again in each replay.
  const all = recording.writes.length > 0 ? [...byAddress, ...bySteps] : [...bySteps, ...byAddress];
  const isUseful = ({ signIn }: Proof) => signIn !== name || recording.hasState;
  return [...new Map(all.filter(isUseful).map((it) => [JSON.stringify(it), it])).values()];
}

function changesNothing({ text, style, original }: Adjusted): boolean {
  const isAsBefore = ([name, it]: [string, Adjustment]) =>
    (it.computed ?? wantedOf(name, it)) === original.values[name];
  return (text ?? original.text) === original.text && Object.entries(style).every(isAsBefore);
}

/** Whether a replay ended on the element with the values from which the user began. */
export function sawOriginal(pin: Adjusted, { ending, message }: ProofRun): boolean {
  if (ending === "passed") return changesNothing(pin);
  if (ending !== "failed" || !/\. It (says|holds|has) /.test(message)) return false;
  const letters = (text: string) => text.toLowerCase().replace(/\P{L}/gu, "").slice(0, 40);
  const said = /It (?:says|holds) ("(?:[^"\\]|\\.)*")/.exec(message)?.[1];
  if (said && letters(JSON.parse(said) as string) !== letters(pin.original.text ?? ""))
    return false;
  return Object.keys(pin.style).every((property) => {
    const [, found] = message.split(`It has ${property}: `);
    const old = pin.original.values[property] ?? "";
    if (found === undefined || found.startsWith(old.slice(0, QUOTED_LENGTH))) return true;
    return /^-?[\d.]+px$/.test(old) && Math.abs(parseFloat(found) - parseFloat(old)) < 1;
  });
}

/** Where a proof is saved, and whose workspace it is replayed against. */
export interface Replayer {
  project: string;
  session?: string;
  signal: AbortSignal;
}

/** Saves the first proof whose replay sees what the user saw. With none, nothing is left saved. */
export async function prove(
  { project, session, signal }: Replayer,
  pin: Adjusted,
  name: string,
  batch: Pin[],
): Promise<ProofReport> {
  // The engine takes a sign-in and uploads from the recording that it last gave out.
  const { url, selector } = pin.pick;
  await request("proof.recording", { url, selector }).catch(() => undefined);
  const obstacles: string[] = [];
  for (const proof of proofsFor(pin, name, batch)) {
    signal.throwIfAborted();
    try {
      await request("proof.add", { project, name, proof });
      const report = await request("design.prove", { project, session, name });
      if (report.last && sawOriginal(pin, report.last)) return report;
      obstacles.push(report.last?.message || "It passes already, with no change to the code.");
    } catch (error) {
      obstacles.push(toProblem(error).message);
    }
    await deleteProof(project, name);
  }
  throw new UnprovedError(pin.id, obstacles[0] ?? "");
}

export async function deleteProof(project: string, name: string): Promise<void> {
  try {
    await request("proof.delete", { project, name });
  } catch (error) {
    if (toProblem(error).code !== "not_found") throw error;
  }
}
