import type { Pick, PickedTarget, ProofStep, ProofTarget, Recording } from "../api/protocol";

export const KINDS = {
  text: "Say exactly",
  contains: "Contain",
  value: "Hold the value",
  checked: "Be checked",
  unchecked: "Be unchecked",
  count: "Be there a number of times",
  visible: "Be visible",
  absent: "Be absent",
  never: "Never appear, even briefly",
  style: "Have a style",
  url: "Be at an address",
  request: "Send a request",
  console: "Log no console errors",
} as const;

export type Kind = keyof typeof KINDS;

/** What the user says of the thing that they picked. */
export interface Expectation {
  kind: Kind;
  /** A selector that the user wrote, in the place of the pick's own target. */
  selector?: string;
  /** The text, value, count, address or request, as the kind needs one. */
  wanted: string;
  property: string;
}

/** What an expectation is made from. */
export interface Subject {
  pick: Pick;
  recording: Recording;
}

export function isAboutPage(kind: Kind): boolean {
  return kind === "url" || kind === "request" || kind === "console";
}

export function kindsFor({ recording: { picked } }: Subject): Kind[] {
  const isCheckbox = typeof picked?.checked === "boolean";
  const isField = typeof picked?.value === "string";
  const unfit: Kind[] = [
    ...(isCheckbox ? [] : (["checked", "unchecked"] as const)),
    ...(isField || isCheckbox ? (["text", "contains"] as const) : []),
    ...(isField ? [] : (["value"] as const)),
  ];
  return (Object.keys(KINDS) as Kind[]).filter((kind) => !unfit.includes(kind));
}

export function computed({ styles }: Pick, property: string): string {
  return styles.find((style) => style.property === property)?.value ?? "";
}

export function placeOf(url: string): string {
  const { pathname = "", search = "", hash = "" } = URL.canParse(url) ? new URL(url) : {};
  return pathname + search + hash;
}

/** An expectation of this kind, filled in with what the page has now. */
export function expectationOf(kind: Kind, { pick, recording }: Subject): Expectation {
  const { picked, requests } = recording;
  const present: Partial<Record<Kind, string | null>> = {
    value: picked?.value,
    count: String(picked?.count ?? 1),
    style: computed(pick, "color"),
    url: placeOf(picked?.sight.url ?? pick.url),
    request: requests.at(-1) ?? "",
  };
  return { kind, wanted: present[kind] ?? picked?.sight.text ?? pick.text, property: "color" };
}

export function firstExpectation(subject: Subject): Expectation {
  const checked = subject.recording.picked?.checked;
  return expectationOf(checked ? "unchecked" : (kindsFor(subject)[0] ?? "text"), subject);
}

/** An element among its twins cannot be named once it is gone, so they are counted. */
function countsTwins({ kind, selector }: Expectation, picked: PickedTarget | null): boolean {
  return kind === "absent" && selector === undefined && picked?.identity === null;
}

export function targetOf(expectation: Expectation, { pick, recording }: Subject): ProofTarget {
  const { kind, selector } = expectation;
  const { picked } = recording;
  if (selector !== undefined || !picked) return { selector: selector ?? pick.selector };
  if (kind === "count" || countsTwins(expectation, picked)) return picked.group;
  const mayBeGone = kind === "absent" || kind === "never";
  return (mayBeGone && picked.identity) || picked.target;
}

export function stepOf(expectation: Expectation, subject: Subject): ProofStep {
  const { kind, wanted, property } = expectation;
  const { picked } = subject.recording;
  const step = { action: "expect", ...targetOf(expectation, subject) } as const;
  if (picked && countsTwins(expectation, picked)) return { ...step, count: picked.count - 1 };
  switch (kind) {
    case "console":
      return { action: "expect", noConsoleErrors: true };
    case "url":
    case "request":
      return { action: "expect", [kind]: wanted.trim() };
    case "text":
    case "contains":
    case "value":
      return { ...step, [kind]: wanted };
    case "checked":
    case "unchecked":
      return { ...step, checked: kind === "checked" };
    case "count":
      return { ...step, count: Number(wanted) };
    case "visible":
    case "absent":
    case "never":
      return { ...step, [kind]: true };
    case "style":
      return { ...step, style: { [property.trim()]: wanted.trim() } };
  }
}

/** Such as `cart-total` for `main > #cart-total`. */
export function nameFor({ selector }: Pick): string {
  const last = (selector.split(">").at(-1) ?? "").replace(/:nth-of-type\(\d+\)/, "");
  return (last.match(/[\p{L}\p{N}]+/gu) ?? ["proof"]).slice(-4).join("-").toLowerCase();
}
