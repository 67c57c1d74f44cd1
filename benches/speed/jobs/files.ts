import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../agents.ts";
import { byKind, median, type Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import type { Call } from "../model.ts";
import { memoryWithChildren, start, timed } from "../process.ts";
import { repositoryOf, sourceFile } from "../scratch.ts";

/** The files that are worked on lie in different folders. */
const MODULES = Array.from({ length: 10 }, (_, round) => 1001 * (round + 1));
const KINDS = ["grep step, ms", "read step, ms", "edit step, ms", "shell step, ms"];

function patternFor(module: number): string {
  return `limit${module}\\b`;
}

/** Finds a file, reads it, edits it, and runs a command that makes another. */
export const FILE_CALLS: Call[] = MODULES.flatMap((module) => {
  const filePath = sourceFile(module);
  return [
    { name: "grep", args: { pattern: patternFor(module) } },
    { name: "read", args: { filePath } },
    { name: "edit", args: { filePath, oldString: `= ${module};`, newString: "= 0;" } },
    { name: "bash", args: { command: `cp ${filePath} copy${module}.txt` } },
  ];
});

export async function files(agent: Agent, count: number): Promise<Figures> {
  const project = repositoryOf(count);
  const installation = new Installation(agent, project);
  let memory = 0;
  const { stepMs, results } = await installation.turn(({ length }) => {
    if (length === FILE_CALLS.length) memory = memoryWithChildren(installation.pid);
    return FILE_CALLS[length];
  });
  for (const [round, module] of MODULES.entries()) {
    const [found, read] = results.slice(round * KINDS.length);
    assert.ok(found?.includes(sourceFile(module)), found);
    assert.ok(read?.includes(`= ${module};`), read);
    assert.match(readFileSync(join(project, `copy${module}.txt`), "utf8"), /= 0;/);
  }
  if (agent.name === "Porthole") {
    // A time counts only if checkpoints were kept.
    await installation.command(["session", "undo"]).output;
    assert.equal(await start("git", ["status", "--porcelain"], { cwd: project }).output, "");
  }
  return {
    ...byKind(KINDS, stepMs),
    "the first four steps together, ms": stepMs.slice(0, 4).reduce((sum, ms) => sum + ms),
    "memory after 40 steps, MB": memory,
  };
}

/** With no search or command between them, whose work on the whole project empties every cache. */
export async function readsAndEdits(agent: Agent, count: number): Promise<Figures> {
  const calls = FILE_CALLS.filter(({ name }) => name === "read" || name === "edit");
  const project = repositoryOf(count);
  const { stepMs } = await new Installation(agent, project).turn(({ length }) => calls[length]);
  for (const module of MODULES) {
    assert.match(readFileSync(join(project, sourceFile(module)), "utf8"), /= 0;/);
  }
  return byKind(["read step alone, ms", "edit step alone, ms"], stepMs);
}

/** The same searches by ripgrep alone. */
export async function filesFloor(count: number): Promise<Figures> {
  const cwd = repositoryOf(count);
  const times = [];
  for (const module of MODULES) {
    times.push(await timed(start("rg", [patternFor(module), "."], { cwd })));
  }
  return { "grep step, ms": median(times) };
}
