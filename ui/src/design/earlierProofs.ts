import { request } from "../api/client";
import type { Proof, ProofStep, ProofTarget } from "../api/protocol";
import { allowsOneValue, pageOf, type Conditions } from "./conditions";
import type { Pin } from "./store";

const PREFIX = "design-";
const DARK = "-dark-";
const DEFAULT_VIEWPORT = { width: 1280, height: 800 };

export interface ProofFile {
  name: string;
  text: string;
  proof: Proof;
}

/** The proofs that expect a text or a style. One that is not plain JSON is left out. */
export async function readProofs(project: string): Promise<ProofFile[]> {
  const reports = await request("proof.list", { project });
  const isAboutLooks = (step: string) => /^Expect .* to (say|hold|have [a-z-]+:)/.test(step);
  const reading = reports
    .filter(({ steps, change }) => !change && steps.some(isAboutLooks))
    .map(async ({ name }) => {
      const text = await request("proof.read", { project, name });
      return { name, text, proof: JSON.parse(text) as Proof };
    });
  const files = await Promise.allSettled(reading);
  const read = files.flatMap((file) => (file.status === "fulfilled" ? file.value : []));
  return read.filter(({ proof }) => Array.isArray(proof.steps) && typeof proof.url === "string");
}

export function targetOf(step: ProofStep): ProofTarget | undefined {
  const { role, name, selector, within, hasText } = step;
  return role || selector ? { role, name, selector, within, hasText } : undefined;
}

function isAbout(step: ProofStep, { original }: Pin): boolean {
  const target = JSON.stringify(targetOf(step));
  const names = [...(original?.aliases ?? []), ...(original?.targets ?? [])];
  return names.some((it) => JSON.stringify(targetOf({ action: "expect", ...it })) === target);
}

function slug(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? ["page"];
  return words
    .filter((word) => word !== "dark")
    .join("-")
    .slice(0, 20)
    .replace(/-$/, "");
}

/** The start of the names of the proofs for elements of the same file. */
function familyOf({ pick: { source, url } }: Pin): string {
  const file = source?.path.replace(/\.[^./]*$/, "").replace(/\/(index|\+?page)$/, "");
  return `${PREFIX}${slug((file ?? pageOf(url)).split("/").at(-1) ?? "")}-`;
}

/** Such as `design-cart-button-1`. */
export function proofNameFor(pin: Pin, taken: string[]): string {
  const stem = familyOf(pin) + slug(pin.pick.role) + (pin.original?.isDark ? DARK : "-");
  const siblings = taken.filter((name) => name.toLowerCase().startsWith(stem));
  // A chat or a card may still be held to the name of a proof that a later one replaced.
  return stem + (Math.max(0, ...siblings.map((name) => Number(name.slice(stem.length)) || 0)) + 1);
}

function startsOnPageOf({ url }: Proof, { original, recording }: Pin): boolean {
  return [original?.url, recording?.proof.url].some((it) => it && pageOf(it) === pageOf(url));
}

/** A target such as `h1` fits an element of every page, so it is not enough by itself. */
function mayReach({ name, proof }: ProofFile, pin: Pin): boolean {
  return name.startsWith(familyOf(pin)) || startsOnPageOf(proof, pin);
}

function conditionsOf({ name, proof }: ProofFile): Conditions {
  const resized = proof.steps.findLast((step) => step.viewport)?.viewport;
  return { viewport: resized ?? proof.viewport ?? DEFAULT_VIEWPORT, isDark: name.includes(DARK) };
}

/** The properties that the user's hand-made proofs expect of an element, by proof. */
export function expectationsOf(pin: Pin, files: ProofFile[]): Record<string, string[]> {
  const handMade = files.filter((it) => !it.name.startsWith(PREFIX) && mayReach(it, pin));
  const propertiesIn = ({ steps }: Proof) =>
    steps
      .filter((step) => step.action === "expect" && isAbout(step, pin))
      .flatMap(({ text, style }) => [...(text ? ["text"] : []), ...Object.keys(style ?? {})]);
  return Object.fromEntries(handMade.map(({ name, proof }) => [name, propertiesIn(proof)]));
}

/** A step that finds an element by a text which is about to change gets a selector instead. */
export function withLastingTarget(step: ProofStep, pins: Pin[]): ProofStep {
  const { role, name, selector, within, hasText, ...rest } = step;
  const words = (name ?? hasText)?.toLowerCase();
  const isRenamed = ({ text, original }: Pin) => {
    const old = original?.text?.toLowerCase();
    return text !== undefined && old && words && (words.includes(old) || old.includes(words));
  };
  const renamed = pins.find((pin) => isRenamed(pin) && isAbout(step, pin));
  if (!renamed || (!role && !selector) || (within && !name)) return step;
  return { ...rest, selector: renamed.original?.selector };
}

function withoutReplaced(step: ProofStep, file: ProofFile, pin: Pin): ProofStep {
  const { original } = pin;
  if (step.action !== "expect" || !original || !isAbout(step, pin)) return step;
  const isReplaced = (property: string) =>
    property in pin.style && allowsOneValue(property, original, conditionsOf(file));
  const kept = Object.entries(step.style ?? {}).filter(([property]) => !isReplaced(property));
  const style = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  const isSameText = (step.text ?? step.value) === original.text || startsOnPageOf(file.proof, pin);
  const dropsText = pin.text !== undefined && isSameText;
  return dropsText ? { ...step, style, text: undefined, value: undefined } : { ...step, style };
}

function expectsNothing(step: ProofStep): boolean {
  const said = Object.entries(step).filter(([, value]) => value !== undefined);
  const ofTarget = ["action", "role", "name", "selector", "within", "hasText"];
  return step.action === "expect" && said.every(([key]) => ofTarget.includes(key));
}

/**
 * The steps that an earlier adjustment's proof has to have from now on, so that it does not
 * contradict these pins. None where it stays as it is.
 */
export function revisedSteps(file: ProofFile, pins: Pin[]): ProofStep[] | undefined {
  if (!file.name.startsWith(PREFIX)) return undefined;
  const reached = pins.filter((pin) => mayReach(file, pin));
  const steps = file.proof.steps
    .map((step) => reached.reduce((left, pin) => withoutReplaced(left, file, pin), step))
    .filter((step) => !expectsNothing(step))
    .map((step) => withLastingTarget(step, reached));
  return JSON.stringify(steps) === JSON.stringify(file.proof.steps) ? undefined : steps;
}

/** Whether an earlier adjustment of the same property stands, for its own theme or device. */
export function standsBeside(file: ProofFile, pin: Pin): boolean {
  const keepsProperty = (step: ProofStep) =>
    isAbout(step, pin) &&
    Object.keys(withoutReplaced(step, file, pin).style ?? {}).some((it) => it in pin.style);
  return (
    file.name.startsWith(PREFIX) && mayReach(file, pin) && file.proof.steps.some(keepsProperty)
  );
}

/** A step to a line, as the engine writes a proof. */
function fileText({ steps, ...settings }: Proof): string {
  const oneLine = (value: unknown) => JSON.stringify(value, null, 1).replace(/\n */g, " ");
  const lines = Object.entries(settings).map(([key, it]) => `  "${key}": ${oneLine(it)},\n`);
  const listed = steps.map((step) => `    ${oneLine(step)}`).join(",\n");
  return `{\n${lines.join("")}  "steps": [\n${listed}\n  ]\n}\n`;
}

/** Writes the steps, or deletes a proof that expects no more. Gives the way to take that back. */
export async function revise(project: string, file: ProofFile, steps: ProofStep[]) {
  const { name, text, proof } = file;
  const restoreText = () => request("proof.rewrite", { project, name, text });
  if (steps.some(({ action }) => action === "expect")) {
    const revised = fileText({ ...proof, steps });
    await request("proof.rewrite", { project, name, text: revised, original: text });
    return restoreText;
  }
  await request("proof.delete", { project, name });
  return () => request("proof.add", { project, name, proof }).then(restoreText);
}
