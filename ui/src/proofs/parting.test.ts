import { expect, test } from "vitest";
import type { Pick, ProofRun, ProofStep, Recording, Sight } from "../api/protocol";
import { partingOf } from "./parting";
import { withUnique } from "./unique";

const at = (path: string, text: string): Sight => ({ url: `http://localhost${path}`, text });
const last: ProofStep = { action: "expect", selector: "#total", text: "24" };

function parting(...seen: Sight[]) {
  const recording = {
    proof: { steps: [{ action: "click" }] },
    sights: [at("/cart", "Cart")],
    picked: { target: { selector: "#total" }, sight: at("/orders/7", "26") },
  } as Recording;
  const stills = [undefined, ...seen].map((sight) => ({ sight }));
  const pick: Partial<Pick> = { styles: [] };
  return partingOf({ pick: pick as Pick, recording }, last, { stills, message: "" } as ProofRun);
}

test("a replay shows the bug only if it ends on what the user picked", () => {
  expect(parting(at("/cart", "Cart (2)"), at("/orders/8", "26"))).toBeUndefined();
  expect(parting(at("/cart", "Cart"), at("/orders/8", "26U00C0FFEE"))).toBeUndefined();
  expect(parting(at("/cart", "Cart"), at("/orders/8", "0"))).toMatchObject({ step: 2 });
  expect(parting(at("/login", "Cart"), at("/login", "26"))).toMatchObject({ step: 1 });
});

test("a unique value changes from the step that enters it on", () => {
  const steps: ProofStep[] = [
    { action: "click", role: "link", name: "Tea" },
    { action: "fill", selector: "#title", value: "Tea" },
    { action: "expect", selector: "li", hasText: "Tea", text: "Tea added" },
  ];
  expect(withUnique(steps, "Tea")).toMatchObject([
    { name: "Tea" },
    { value: "Tea{unique}" },
    { hasText: "Tea{unique}", text: "Tea{unique} added" },
  ]);
});
