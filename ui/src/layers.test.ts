// The folders of `ui/src` import each other as the table in ARCHITECTURE.md says.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const SOURCE = dirname(fileURLToPath(import.meta.url));

function readLevels(): Map<string, number> {
  const page = readFileSync(join(SOURCE, "../../ARCHITECTURE.md"), "utf8");
  const section = page.split("\n## ").find((text) => text.startsWith("The interface's folders"));
  const levels = new Map<string, number>();
  for (const [, level, folders] of section?.matchAll(/^\| (\d+) \|([^|]+)\|/gm) ?? []) {
    for (const [, folder] of folders.matchAll(/`([^`]+)`/g)) levels.set(folder, Number(level));
  }
  return levels;
}

function folderOf(path: string): string {
  return path.split(sep)[0];
}

/** The paths that a file imports, from `ui/src`. Packages and files outside it are left out. */
function importsOf(file: string): string[] {
  const { importedFiles } = ts.preProcessFile(readFileSync(join(SOURCE, file), "utf8"));
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => join(dirname(file), fileName))
    .filter((path) => !path.startsWith(".."));
}

const levels = readLevels();
const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter(
  (path) => path.includes(sep) && /\.(tsx?|css)$/.test(path),
);

test("the table names each folder, and no other", () => {
  expect(new Set(levels.keys())).toEqual(new Set(files.map(folderOf)));
});

test("a folder imports only from lower levels", () => {
  const violations = [];
  for (const file of files.filter((path) => !path.endsWith(".css"))) {
    for (const imported of importsOf(file)) {
      const [upper, lower] = [folderOf(file), folderOf(imported)];
      const isBelow = (levels.get(lower) ?? Infinity) < (levels.get(upper) ?? 0);
      if (upper !== lower && !isBelow) violations.push(`${file} imports ${imported}`);
    }
  }
  expect(violations).toEqual([]);
});
