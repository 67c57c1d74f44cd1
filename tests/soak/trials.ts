// Each trial has one command meet a fault, and then has the work finished as a person would.

import { expect } from "../ui/support/fixtures.ts";
import { prompt, type Job } from "./jobs.ts";
import { eventsIn, turn, type Ending, type Rig } from "./rig.ts";

/** Runs a command so that something goes wrong with it. */
export type Fault = (args: string[]) => Promise<Ending>;
export type Trial = (rig: Rig, round: number, fault: Fault) => Promise<void>;

export function chatOf(job: Job): Trial {
  return async (rig, round, fault) => {
    const session = eventsIn((await fault(turn(job, round))).output)[0]?.session;
    await rig.check();
    if (!session) return;
    await rig.succeed(turn("rest", round, session));
    const events = await rig.events(session);
    const parts = events.flatMap((event) => (event.type === "replied" ? event.reply.parts : []));
    const calls = parts.flatMap((part) => (part.type === "call" ? [part.call.id] : []));
    const results = events.flatMap((event) => (event.type === "call_finished" ? [event.call] : []));
    expect(results, "each call has one result").toEqual(calls);
    expect(events.filter(({ type }) => type === "turn_ended")).toHaveLength(2);
  };
}

export async function addCard(rig: Rig, round: number): Promise<string> {
  const gate = `grep -q 'card ${round}$' card.whole`;
  const added = await rig.succeed(["board", "add", prompt("card", round), "--gate", gate]);
  return added.output.trim();
}

export async function land(rig: Rig, round: number, card: string): Promise<void> {
  const merge = await rig.run(["board", "merge", card]);
  if (merge.code !== 0) expect(merge.errors).toContain("merged already");
  await rig.check();
  expect(rig.files()["card.whole"]).toBe(`card ${round}`);
  const git = (...args: string[]) => rig.porthole.git(...args).trim();
  expect(git("show", "--name-only", "--format=%s")).toBe(`${prompt("card", round)}\n\ncard.whole`);
  expect(git("status", "--short", "card.whole")).toBe("");
  git("fsck", "--no-dangling", "--no-progress");
}

const cardRun: Trial = async (rig, round, fault) => {
  const card = await addCard(rig, round);
  await fault(["board", "run", card]);
  await rig.check();
  await rig.succeed(["board", "run", card]);
  await land(rig, round, card);
};

const cardMerge: Trial = async (rig, round, fault) => {
  const card = await addCard(rig, round);
  await rig.succeed(["board", "run", card]);
  await fault(["board", "merge", card]);
  await rig.check();
  await land(rig, round, card);
};

const undo: Trial = async (rig, round, fault) => {
  const before = rig.files();
  await rig.succeed(turn("chat", round));
  const after = rig.files();
  await fault(["session", "undo"]);
  await rig.check();
  const again = await rig.run(["session", "undo"]);
  if (again.code !== 0) expect(again.errors).toContain("nothing left to undo");
  expect(rig.files(), "after undo").toEqual(before);
  await rig.succeed(["session", "redo"]);
  expect(rig.files(), "after redo").toEqual(after);
};

export const TRIALS: Record<string, Trial> = {
  "a chat": chatOf("chat"),
  "a card's run": cardRun,
  "a card's merge": cardMerge,
  "an undo": undo,
};
