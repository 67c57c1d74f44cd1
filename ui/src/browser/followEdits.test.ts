import { expect, test, vi } from "vitest";
import { placeAfterEdit } from "./followEdits";

vi.mock("../api/client", () => ({}));

test.each([
  ["nothing changed", "a\n  <b>Pay</b>\nc", 2],
  ["lines were added above", "x\r\ny\r\na\r\n<b>Pay</b>\r\n", 4],
  ["a twin lies farther off", "<b>Pay</b>\na\nb\nc\n<b>Pay</b>", 1],
  ["the line itself was edited", "a\n<b>Buy</b>", 2],
])("a pick keeps its line when %s", (_, text, line) => {
  const place = { path: "a.html", line: 2 };
  const link = { place, role: { type: "source" as const }, code: "<b>Pay</b>" };
  expect(placeAfterEdit(link, text).line).toBe(line);
});
