import { expect, test } from "vitest";
import { findPaths } from "./paths";

test.each([
  ["  --> src/main.rs:12:5", "src/main.rs:12:5", "src/main.rs", 12, 5],
  ["src/App.tsx(3,7): error TS2304", "src/App.tsx(3,7)", "src/App.tsx", 3, 7],
  ['  File "/app/thé.py", line 8, in f', '/app/thé.py", line 8', "/app/thé.py", 8, undefined],
  ["at run (file:///app/a.mjs:1:2)", "file:///app/a.mjs:1:2", "/app/a.mjs", 1, 2],
  [
    "app/(shop)/[id]/page.tsx:4",
    "app/(shop)/[id]/page.tsx:4",
    "app/(shop)/[id]/page.tsx",
    4,
    undefined,
  ],
  ["[src/a.ts:2:1]", "src/a.ts:2:1", "src/a.ts", 2, 1],
  ["See README.md.", "README.md", "README.md", undefined, undefined],
  ["Makefile:9: missing separator", "Makefile:9", "Makefile", 9, undefined],
])("finds the file in %s", (text, link, path, line, column) => {
  const found = findPaths(text);
  expect(found).toMatchObject([{ path, line, column }]);
  expect(text.slice(found[0].start, found[0].end)).toBe(link);
});

test("finds none in web addresses, times and versions", () => {
  expect(findPaths("12:30:01 v1.2.3 at http://localhost:5173/src/a.ts")).toEqual([]);
});
