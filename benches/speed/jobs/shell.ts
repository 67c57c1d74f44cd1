import assert from "node:assert/strict";
import type { Agent } from "../agents.ts";
import { median, type Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { memoryWithChildren, start, timed } from "../process.ts";
import { repositoryOf } from "../scratch.ts";

const STEPS = 40;

/** The start, and 40 commands in an empty repository. */
export async function shell(agent: Agent): Promise<Figures> {
  const installation = new Installation(agent, repositoryOf(0));
  // A first start also makes the agent's own files.
  await installation.turn(() => undefined);

  let memory = 0;
  const turn = await installation.turn(({ length }) => {
    if (length < STEPS) return { name: "bash", args: { command: `echo $((${length} + 7000))` } };
    memory = memoryWithChildren(installation.pid);
  });
  assert.equal(turn.results.length, STEPS);
  turn.results.forEach((result, step) => assert.match(result, new RegExp(`${step + 7000}`)));
  return {
    "start to first request, ms": turn.startMs,
    "first request, tokens": turn.firstTokens,
    "shell step, ms": median(turn.stepMs),
    "memory after 40 steps, MB": memory,
  };
}

/** Bash in the least sandbox that bubblewrap can make. */
export async function shellFloor(): Promise<Figures> {
  const sandbox = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid"];
  const times = [];
  for (let step = 0; step < STEPS; step++) {
    times.push(await timed(start("bwrap", [...sandbox, "bash", "-c", "echo"])));
  }
  return { "shell step, ms": median(times) };
}
