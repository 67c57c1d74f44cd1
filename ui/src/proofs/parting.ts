import type { ProofRun, ProofStep, Sight } from "../api/protocol";
import { computed, placeOf, type Subject } from "./expectation";

/** Where a replay saw something else than the user did. Steps count from 1. */
export interface Parting {
  step: number;
  yours: string;
  replays: string;
}

/** An id differs when a replay makes a record of its own. */
function routeOf(url: string): string {
  return placeOf(url)
    .replace(/\?[^#]*/, "")
    .replace(/[^/]*\d[^/]*/g, "*");
}

function compare(step: number, yours: Sight, replays: Sight): Parting | undefined {
  if (routeOf(yours.url) !== routeOf(replays.url)) {
    return { step, yours: `the page ${placeOf(yours.url)}`, replays: placeOf(replays.url) };
  }
  const quoted = (text: string) => (text ? `“${text}”` : "nothing");
  // The replay takes its unique word out, unless the page has changed that word's letter case.
  if (yours.text === replays.text.replace(/U[\dA-F]{8}/g, "")) return undefined;
  return { step, yours: quoted(yours.text), replays: quoted(replays.text) };
}

/** The first action before which the page was not as the user had it. */
export function partingOnTheWay({ recording }: Subject, run: ProofRun): Parting | undefined {
  for (const [index, yours] of recording.sights.entries()) {
    const replays = run.stills[index + 1]?.sight;
    const parting = yours && replays && compare(index + 1, yours, replays);
    if (parting) return parting;
  }
  return undefined;
}

function partingAtTheEnd(subject: Subject, last: ProofStep, run: ProofRun): Parting | undefined {
  const { picked, proof } = subject.recording;
  const step = proof.steps.length + 1;
  const replays = run.stills[step]?.sight;
  if (!replays)
    return { step: run.stills.length - 1, yours: "a page that worked", replays: "none" };
  const yours = picked?.sight ?? { url: subject.pick.url, text: subject.pick.text };
  const hasSight = last.selector !== undefined && last.count === undefined;
  const parting = compare(step, yours, hasSight ? replays : { ...replays, text: yours.text });
  if (parting) return parting;

  // A count and a style are not in a sight, but the replay's message says what they were.
  const [property = ""] = Object.keys(last.style ?? {});
  const style = computed(subject.pick, property);
  if (hasSight && style && !run.message.includes(`It has ${property}: ${style}.`)) {
    return { step, yours: `${property}: ${style}`, replays: "another style" };
  }
  const count = /Its count is (\d+)\./.exec(run.message)?.[1] ?? "1";
  const countsPicked = last.count !== undefined && last.selector === picked?.group.selector;
  if (countsPicked && Number(count) !== picked?.count) {
    return { step, yours: `${picked?.count} of them`, replays: count };
  }
  return undefined;
}

/** None if a replay that failed ended on what the user picked, so that it shows their bug. */
export function partingOf(subject: Subject, last: ProofStep, run: ProofRun): Parting | undefined {
  const atTheEnd = partingAtTheEnd(subject, last, run);
  return atTheEnd && (partingOnTheWay(subject, run) ?? atTheEnd);
}

export function describeParting({ step, yours, replays }: Parting): string {
  return `They part at step ${step}: you saw ${yours}, and the replay saw ${replays}.`;
}
