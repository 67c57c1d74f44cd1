import { expect, test } from "vitest";
import type { Pick } from "../api/protocol";
import { requestsIn, interleave } from "./interleave";

function pickOf(role: string, text: string, line: number | null): Pick {
  const bounds = { x: 0, y: 0, width: 10, height: 10 };
  const source = line ? { path: "src/Cart.tsx", line } : null;
  const rest = { url: "", selector: "", html: "", components: [], styles: [], rules: [] };
  return { ...rest, role, text, bounds, source, region: null, picture: null };
}

const PAY = pickOf("button", "Pay", 8);
const TOTAL = pickOf("p", "Total [net]", 12);
const FOOTER = pickOf("footer", "", null);

/** One word every 400 ms. */
function spoken(text: string) {
  return text.split(" ").map((word, index) => ({ text: word, at: index * 400 }));
}

test("a pick lands on the word that pointed, though the click came early or late", () => {
  const picks = [
    { pick: PAY, at: 900 },
    { pick: TOTAL, at: 1700 },
    { pick: FOOTER, at: 3500 },
  ];
  expect(interleave(spoken("Make this green, and move that here."), picks)).toBe(
    "Make this [button “Pay” at Cart.tsx:8] green, and move that [p “Total net” at Cart.tsx:12] " +
      "here [footer].",
  );
});

test("without a pointing word, a pick lands where it was made", () => {
  const picks = [
    { pick: FOOTER, at: -5000 },
    { pick: PAY, at: 900 },
  ];
  expect(interleave(spoken("Far too wide. Shrink"), picks)).toBe(
    "Far [footer] too wide [button “Pay” at Cart.tsx:8].\nShrink",
  );
});

test("plain speech is left as it is", () => {
  expect(interleave(spoken("Fix it. Then test it."), [])).toBe("Fix it. Then test it.");
});

test("each line with a pick begins a request, and no pick is lost", () => {
  const again = { ...PAY, selector: "#second" };
  const lines = [
    "In the cart.",
    "Make this [button “Pay” at Cart.tsx:8] green.",
    "A dark [forest] green.",
    "Remove this [button “Pay” at Cart.tsx:8].",
  ];
  expect(requestsIn(lines.join("\n\n"), [PAY, again, FOOTER])).toEqual([
    { title: "Make this “Pay” green", text: lines.slice(0, 3).join("\n"), picks: [PAY] },
    { title: "Remove this “Pay”", text: lines[3], picks: [again, FOOTER] },
  ]);
});
