import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FILES_IN_A_FOLDER = 100;
const FILLER = "// Some words that give this file the size of a small module.\n".repeat(30);

/** On disk, as a project is: /tmp is often in memory. */
const root = mkdtempSync("/var/tmp/porthole-bench-");
const repositories = new Map<number, string>();

export function removeScratch(): void {
  execFileSync("rm", ["-rf", root]);
}

export function newFolder(): string {
  return mkdtempSync(join(root, "folder-"));
}

export function sourceFile(index: number): string {
  return `src/part${Math.floor(index / FILES_IN_A_FOLDER)}/module${index}.ts`;
}

/** A clean git repository in which each `sourceFile(n)` begins with `export const limitN = N;`. */
export function repositoryOf(files: number): string {
  const folder = repositories.get(files) ?? createRepository(files);
  repositories.set(files, folder);
  git(folder, "reset", "--hard", "--quiet");
  git(folder, "clean", "-dfq");
  // Else the kernel would write the files out while something is being timed.
  execFileSync("sync", ["--file-system", folder]);
  return folder;
}

function createRepository(files: number): string {
  const folder = newFolder();
  for (let index = 0; index < files; index++) {
    const file = join(folder, sourceFile(index));
    if (index % FILES_IN_A_FOLDER === 0) mkdirSync(join(file, ".."), { recursive: true });
    writeFileSync(file, `export const limit${index} = ${index};\n${FILLER}`);
  }
  commitAll(folder);
  return folder;
}

/** Makes a folder a repository, with its files in one commit. */
export function commitAll(folder: string): void {
  git(folder, "init", "--quiet", "--initial-branch=main");
  git(folder, "config", "user.name", "Benchmark");
  git(folder, "config", "user.email", "benchmark@example.com");
  git(folder, "config", "gc.auto", "0");
  // With this threshold git writes one pack, and not a file for each file.
  git(folder, "-c", "core.bigFileThreshold=1", "add", ".");
  git(folder, "commit", "--quiet", "--allow-empty", "--message=Begin");
}

function git(cwd: string, ...args: string[]): void {
  execFileSync("git", args, { cwd, env: { PATH: process.env.PATH } });
}
