import { expect, test } from "vitest";
import { parseNamedValues } from "./namedValues";

test("values are read as they are pasted", () => {
  const text = [
    "A=1=2",
    'export B="two words"\r',
    "",
    "# A comment",
    "X-Api-Key: Bearer a:b",
    '  "C": "from JSON",',
  ].join("\n");
  expect(parseNamedValues(text)).toEqual({
    A: "1=2",
    B: "two words",
    "X-Api-Key": "Bearer a:b",
    C: "from JSON",
  });
});

test("a line with no name is named by its number, since it may be a key", () => {
  expect(() => parseNamedValues("A=1\nsk-secret")).toThrow(/^Line 2 has no name/);
});
