import { expect, test } from "vitest";
import { mayBePath, parsePlace, splitAtPaths } from "./filePlace";

test.each([
  ["src/a.ts", { path: "src/a.ts" }],
  ["src/a.ts:", { path: "src/a.ts" }],
  ["src/a.ts:12", { path: "src/a.ts", line: 12 }],
  ["src/a.ts:12:5", { path: "src/a.ts", line: 12, column: 5 }],
  ["src/a.ts:12-20", { path: "src/a.ts", line: 12, endLine: 20 }],
  ["src/a.ts#L12-L20", { path: "src/a.ts", line: 12, endLine: 20 }],
  ["app/(shop)/a.ts(12,5)", { path: "app/(shop)/a.ts", line: 12, column: 5 }],
  [":7", { path: "", line: 7 }],
])("%s is read as a place", (text, place) => {
  expect(parsePlace(text)).toEqual(place);
});

test("code that cannot be a path is not looked for", () => {
  const all = ["a.ts", "Makefile", ".env", "my notes/a", "total()", "a = b.c", "src/", "*.ts"];
  expect(all.filter(mayBePath)).toEqual(["a.ts", "Makefile", ".env", "my notes/a"]);
});

test("paths are found in prose, and no letter is lost", () => {
  const text = "See app/[id]/a.tsx:3, [b.ts] and (c.py:4:2). At http://x.io/d.js, 1.5 or é.md.";
  const parts = splitAtPaths(text);
  expect(parts.join("")).toBe(text);
  expect(parts.filter((_, index) => index % 2)).toEqual([
    "app/[id]/a.tsx:3",
    "b.ts",
    "c.py:4:2",
    "é.md",
  ]);
});
