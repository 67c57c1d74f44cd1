import assert from "node:assert/strict";
import type { Agent } from "../agents.ts";
import { byKind, median, type Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { tokensIn, type Call } from "../model.ts";
import { start, timed } from "../process.ts";
import { newFolder, repositoryOf } from "../scratch.ts";
import { Site } from "../site.ts";

const ROUNDS = 8;
const KINDS = ["click, ms", "fill, ms", "snapshot, ms"];

/** Opens the page and reads it. Then, in each round, it clicks, fills and reads again. */
function nextAction(url: string, results: string[]): Record<string, string> | undefined {
  if (results.length === 0) return { action: "open", url };
  if (results.length === 1) return { action: "snapshot" };
  const step = results.length - 2;
  const round = Math.floor(step / KINDS.length);
  if (round === ROUNDS) return undefined;
  const snapshot = results[1 + round * KINDS.length] ?? "";
  const actions: Record<string, string>[] = [
    { action: "click", ref: refOf(`Archive ${round}`, snapshot) },
    { action: "fill", ref: refOf("Filter", snapshot), value: `tea ${round}` },
    { action: "snapshot" },
  ];
  return actions[step % KINDS.length];
}

function refOf(name: string, snapshot: string): string {
  const ref = new RegExp(`(?:button|textbox) "${name} ?".*ref=(\\w+)`).exec(snapshot)?.[1];
  assert.ok(ref, `No ${name} in: ${snapshot.slice(0, 500)}`);
  return ref;
}

function figuresOf(site: Site, stepMs: number[], results: string[]): Figures {
  const clicked = site.clicks.map(({ row }) => row);
  assert.deepEqual(clicked, [...Array(ROUNDS).keys()]);
  assert.ok(results.at(-1)?.includes(`tea ${ROUNDS - 1}`), "The field was not filled.");
  return { "launch and open, ms": stepMs[0] ?? NaN, ...byKind(KINDS, stepMs.slice(2)) };
}

function sizeOfWhole(snapshot: string, rows: number): Figures {
  assert.ok(snapshot.split("Paid").length > rows, "The snapshot leaves text out.");
  return { "snapshot, tokens": tokensIn(snapshot) };
}

async function browse(agent: Agent, chromium: string, rows: number) {
  const site = await Site.start(rows);
  const script = (results: string[]): Call | undefined => {
    const args = nextAction(site.url, results);
    return args && { name: "browser", args };
  };
  const installation = new Installation(agent, repositoryOf(0), chromium);
  const { stepMs, results } = await installation.turn(script).finally(() => site.stop());
  return { figures: figuresOf(site, stepMs, results), site, snapshot: results[1] ?? "" };
}

export async function page(agent: Agent, chromium: string, rows: number): Promise<Figures> {
  const { figures, snapshot } = await browse(agent, chromium, rows);
  return { ...figures, ...sizeOfWhole(snapshot, rows) };
}

/** A long snapshot reaches the model in part, with the rest in a file, so its size says nothing. */
export async function longPage(agent: Agent, chromium: string, rows: number): Promise<Figures> {
  const { figures, site } = await browse(agent, chromium, rows);
  const recorderMs = median(site.clicks.map(({ heldUpMs }) => heldUpMs));
  return { ...figures, "the proof recorder's part of a click, ms": recorderMs };
}

/** agent-browser has no agent. Each action is a command, which is timed from start to end. */
export async function pageByAgentBrowser(
  program: string,
  chromium: string,
  rows: number,
): Promise<Figures> {
  const site = await Site.start(rows);
  const home = newFolder();
  const env = { PATH: process.env.PATH, HOME: home, AGENT_BROWSER_EXECUTABLE_PATH: chromium };
  const stepMs: number[] = [];
  const results: string[] = [];
  try {
    for (let next; (next = nextAction(site.url, results));) {
      const words = Object.values(next.ref ? { ...next, ref: `@${next.ref}` } : next);
      const running = start(program, words, { cwd: home, env });
      stepMs.push(await timed(running));
      results.push(await running.output);
    }
  } finally {
    site.stop();
    await start(program, ["close"], { cwd: home, env }).output;
  }
  return { ...figuresOf(site, stepMs, results), ...sizeOfWhole(results[1] ?? "", rows) };
}
