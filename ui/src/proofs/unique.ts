import type { ProofStep, ProofTarget } from "../api/protocol";

const UNIQUE = "{unique}";

function isEntering({ action }: ProofStep): boolean {
  return action === "fill" || action === "type";
}

/** The entered texts that can take a suffix. A number, a date or a secret cannot. */
export function variableValues(steps: ProofStep[]): string[] {
  const values = steps.filter(isEntering).map(({ value = "" }) => value.trim());
  const isFree = (value: string) => /\p{L}{2}/u.test(value) && !/^\{env:|^#|\{unique\}/.test(value);
  return [...new Set(values.filter(isFree))];
}

/** Whether a later step looks for this value on the page, where an earlier replay leaves it too. */
export function isEchoed(value: string, steps: ProofStep[]): boolean {
  const later = steps.slice(steps.findIndex((step) => step.value?.trim() === value) + 1);
  return later.some((step) => {
    const sought = [step.hasText, step.text, step.contains, isEntering(step) ? "" : step.value];
    return sought.some((text) => text?.includes(value));
  });
}

/** Makes a value new in each replay, from the step that enters it on. */
export function withUnique(steps: ProofStep[], value: string): ProofStep[] {
  const fresh = /^\S+@\S+$/.test(value) ? value.replace("@", `${UNIQUE}@`) : value + UNIQUE;
  const inText = (text?: string) => text?.replaceAll(value, () => fresh);
  const inTarget = <Target extends ProofTarget>(target: Target): Target => ({
    ...target,
    name: inText(target.name),
    hasText: inText(target.hasText),
  });
  const first = steps.findIndex((step) => isEntering(step) && step.value?.trim() === value);
  return steps.map((step, index) => {
    if (index < first) return step;
    if (isEntering(step)) {
      return step.value?.trim() === value ? { ...step, value: inText(step.value) } : step;
    }
    const { text, contains, to } = step;
    const expected = step.action === "expect" ? inText(step.value) : step.value;
    const texts = { text: inText(text), contains: inText(contains), value: expected };
    return { ...inTarget(step), ...texts, to: to && inTarget(to) };
  });
}
