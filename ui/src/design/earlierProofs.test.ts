import { expect, test, vi } from "vitest";
import type { Proof } from "../api/protocol";
import { revisedSteps, standsBeside } from "./earlierProofs";
import type { Original, Pin } from "./store";

// The client reads the window's address as it loads.
vi.mock("../api/client", () => ({}));

const URL = "http://localhost:5173/cart";
const STYLE = { color: "red", "font-size": "20px" };

function earlier(name = "design-cart-button-1", url = URL) {
  const steps: Proof["steps"] = [
    { action: "click", role: "button", name: "Pay" },
    { action: "expect", selector: "#pay", style: STYLE },
  ];
  return { name, text: "", proof: { url, author: "person", steps } as Proof };
}

function pinOf(seen: Partial<Original> = {}, change: Partial<Pin> = {}): Pin {
  const original = {
    url: URL,
    text: "Pay",
    selector: "#pay",
    targets: [{ selector: "#pay" }],
    aliases: [{ role: "button", name: "Pay" }],
    viewport: { width: 600, height: 800, mobile: false },
    isDark: false,
    ...seen,
  };
  const pick = { url: URL, source: { path: "src/Cart.tsx", line: 3 } };
  const style = { color: { typed: "blue" }, "font-size": { typed: "30" } };
  return { pick, original, style, ...change } as Pin;
}

const PHONE = { width: 390, height: 844, scale: 1, mobile: true };

test.each([
  ["at another width of the panel", {}, undefined],
  ["in the dark theme", { isDark: true }, { color: "red" }],
  ["on a phone", { viewport: PHONE }, { "font-size": "20px" }],
])("an adjustment %s leaves an earlier proof what the code can still meet", (_, seen, kept) => {
  const steps = revisedSteps(earlier(), [pinOf(seen)]);
  expect(steps?.map(({ style }) => style)).toEqual(kept ? [undefined, kept] : [undefined]);
  expect(standsBeside(earlier(), pinOf(seen))).toBe(kept !== undefined);
});

test("a hand-made proof, and one of another page and file, stay as they are", () => {
  expect(revisedSteps(earlier("pay-is-red"), [pinOf()])).toBeUndefined();
  const elsewhere = earlier("design-shop-button-1", "http://localhost:5173/shop");
  expect(revisedSteps(elsewhere, [pinOf()])).toBeUndefined();
});

test("an earlier proof still finds an element whose text is changed", () => {
  expect(revisedSteps(earlier(), [pinOf({}, { text: "Buy", style: {} })])).toEqual([
    { action: "click", selector: "#pay" },
    { action: "expect", selector: "#pay", style: STYLE },
  ]);
});
