import type { Pick, ProofStep } from "../api/protocol";

export const KINDS = {
  text: "Say exactly",
  contains: "Contain",
  visible: "Be visible",
  absent: "Be absent",
  style: "Have a style",
  console: "Log no console errors",
} as const;

/** What the user says of the thing that they picked. */
export interface Expectation {
  kind: keyof typeof KINDS;
  selector: string;
  text: string;
  property: string;
  value: string;
}

export function computed({ styles }: Pick, property: string): string {
  return styles.find((style) => style.property === property)?.value ?? "";
}

export function firstExpectation(pick: Pick): Expectation {
  const { selector, text } = pick;
  return { kind: "text", selector, text, property: "color", value: computed(pick, "color") };
}

export function stepOf({ kind, selector, text, property, value }: Expectation): ProofStep {
  const action = "expect";
  switch (kind) {
    case "console":
      return { action, noConsoleErrors: true };
    case "text":
    case "contains":
      return { action, selector, [kind]: text };
    case "visible":
    case "absent":
      return { action, selector, [kind]: true };
    case "style":
      return { action, selector, style: { [property.trim()]: value.trim() } };
  }
}

/** Such as `cart-total` for `main > #cart-total`. */
export function nameFor({ selector }: Pick): string {
  const last = selector.split(">").at(-1) ?? "";
  return (last.match(/[\p{L}\p{N}]+/gu) ?? ["proof"]).slice(-4).join("-").toLowerCase();
}
