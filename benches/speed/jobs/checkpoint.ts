import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "../agents.ts";
import { median } from "../figures.ts";
import { Installation } from "../installation.ts";
import type { Call } from "../model.ts";
import { start } from "../process.ts";
import { repositoryOf, sourceFile } from "../scratch.ts";

const GREPS = 3;

/** The first command in a project that Porthole has never seen, and a search of the same files. */
export async function firstCheckpoint(porthole: Agent, count: number) {
  const project = repositoryOf(count);
  const [edited, deleted] = [sourceFile(1), sourceFile(count - 1)];
  // The agent may not repeat a call, so each pattern is another.
  const grep = (round: number): Call => ({
    name: "grep",
    args: { pattern: `limit${count - 1 - round}\\b` },
  });
  const command = `rm ${deleted}; echo more >> ${edited}`;
  const calls = [...[...Array(GREPS).keys()].map(grep), { name: "bash", args: { command } }];
  const installation = new Installation(porthole, project);
  const { stepMs, results } = await installation.turn(({ length }) => calls[length]);
  for (const [round, found] of results.slice(0, GREPS).entries()) {
    assert.ok(found.includes(sourceFile(count - 1 - round)), found);
  }
  assert.ok(!existsSync(join(project, deleted)), results.at(-1));

  await installation.command(["session", "undo"]).output;
  assert.equal(await start("git", ["status", "--porcelain"], { cwd: project }).output, "");
  return { checkpointMs: stepMs[GREPS] ?? NaN, grepMs: median(stepMs.slice(0, GREPS)) };
}
