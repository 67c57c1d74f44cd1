import assert from "node:assert/strict";
import { PROMPT, type Agent } from "../agents.ts";
import { median, type Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { memoryOf, timed } from "../process.ts";
import { repositoryOf, sourceFile } from "../scratch.ts";

const READS = 20;
const REPEATS = 7;

/** A project with so many sessions of 20 steps each. */
export async function sessions(porthole: Agent, count: number): Promise<Figures> {
  const installation = new Installation(porthole, repositoryOf(READS));
  await installation.turn(({ length }) =>
    length < READS ? { name: "read", args: { filePath: sourceFile(length) } } : undefined,
  );
  for (let made = 1; made < count; made++) await installation.command(["session", "fork"]).output;
  const listed = await installation.command(["session", "list", "--json"]).output;
  assert.equal((JSON.parse(listed) as unknown[]).length, count);

  let memory = 0;
  const startTurn = async () => {
    const noteMemory = () => void (memory = memoryOf(installation.pid));
    return (await installation.turn(noteMemory)).startMs;
  };
  const time = (...args: string[]) => repeated(() => timed(installation.command(args)));
  return {
    "listing them, ms": await time("session", "list"),
    "searching them, ms": await time("session", "search", PROMPT),
    "start to first request, ms": await repeated(startTurn),
    "memory at the first request, MB": memory,
  };
}

async function repeated(time: () => Promise<number>): Promise<number> {
  const times = [];
  while (times.length < REPEATS) times.push(await time());
  return median(times);
}
