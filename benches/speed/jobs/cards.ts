import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import type { Agent } from "../agents.ts";
import type { Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { memoryOf } from "../process.ts";
import { repositoryOf } from "../scratch.ts";
import { FILE_CALLS } from "./files.ts";

const CARDS = 8;
/** Three rounds of a search, a read, an edit and a command. */
const CALLS = FILE_CALLS.slice(0, 12);

/** What eight cards at work add to Porthole's own process, over a turn that has done nothing. */
export async function cards(porthole: Agent, files: number): Promise<Figures> {
  const installation = new Installation(porthole, repositoryOf(files));
  const ids = [];
  for (let card = 1; card <= CARDS; card++) {
    ids.push((await installation.command(["board", "add", `Card ${card}`]).output).trim());
  }
  let before = 0;
  await installation.turn(() => void (before = memoryOf(installation.pid)));

  let [waiting, during] = [0, 0];
  const gate = new EventEmitter();
  const allWaiting = once(gate, "open");
  const script = async (results: string[]) => {
    if (results.length < CALLS.length) return CALLS[results.length];
    if (++waiting === CARDS) {
      during = memoryOf(installation.pid);
      gate.emit("open");
    }
    await allWaiting;
    assert.match(results.at(-3) ?? "", /export const/);
  };
  await installation.turn(script, ["board", "run", ...ids]);
  assert.equal(waiting, CARDS);
  return { "memory for each card, MB": (during - before) / CARDS };
}
