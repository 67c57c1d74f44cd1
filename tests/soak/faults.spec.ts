import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "../ui/support/fixtures.ts";
import { processes } from "./processes.ts";
import { eventsIn, test, turn, type Rig } from "./rig.ts";
import { addCard, chatOf, land, TRIALS, type Fault, type Trial } from "./trials.ts";

const KILLS_OF_EACH = Number(process.env.SOAK_KILLS ?? 200) / Object.keys(TRIALS).length;
const ROUNDS = 10;
const MOST_ROOM_BYTES = 300_000;

/** A command that ends before its moment comes does not count, but tells how long one takes. */
async function killRepeatedly(rig: Rig, trial: Trial, times: number): Promise<void> {
  let lifetime: number | undefined;
  let kills = 0;
  const kill: Fault = async (args) => {
    const ending = await rig.run(args, lifetime && lifetime * rig.random());
    if (ending.code === null) kills++;
    else expect(ending.code, ending.errors).toBe(0);
    if (ending.code === 0) lifetime = ending.milliseconds * 1.1;
    return ending;
  };
  for (let round = 0; kills < times; round++) await trial(rig, round, kill);
  console.log(`${kills} kills; ${rig.eventsChecked} acknowledged events were found again`);
}

for (const [name, trial] of Object.entries(TRIALS)) {
  test(`${name} is killed`, ({ rig }) => killRepeatedly(rig, trial, KILLS_OF_EACH));

  test(`${name} meets a full disk`, async ({ rig, porthole }) => {
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=32m", "soak", rig.root]);
    for (const folder of [porthole.home, porthole.project]) fs.mkdirSync(folder);
    rig.furnish();
    const filler = join(rig.root, "filler");
    let refusals = 0;
    const fill: Fault = async (args) => {
      const { bavail, bsize } = fs.statfsSync(rig.root);
      const room = Math.floor(MOST_ROOM_BYTES * rig.random() ** 2);
      fs.writeFileSync(filler, Buffer.alloc(bavail * bsize - room));
      const ending = await rig.run(args);
      fs.rmSync(filler);
      if (ending.code !== 0) {
        refusals++;
        expect(ending.errors + ending.output).toMatch(/disk|space/i);
      }
      return ending;
    };
    try {
      for (let round = 0; round < 2 * ROUNDS; round++) await trial(rig, round, fill);
    } finally {
      execFileSync("umount", ["--lazy", rig.root]);
    }
    console.log(`${refusals} of ${2 * ROUNDS} ran out of room`);
    expect(refusals).toBeGreaterThan(0);
  });
}

test("of two chats on one database, one is killed", async ({ rig }) => {
  const pair: Trial = (rig, round, fault) =>
    chatOf("chat")(rig, 2 * round, async (args) => {
      const other = rig.succeed(turn("chat", 2 * round + 1));
      const [ending] = await Promise.all([fault(args), other]);
      return ending;
    });
  await killRepeatedly(rig, pair, ROUNDS);
});

test("two processes are told to run one card", async ({ rig }) => {
  for (let round = 0; round < ROUNDS; round++) {
    const card = await addCard(rig, round);
    const endings = await Promise.all([1, 2].map(() => rig.run(["board", "run", card])));
    expect(endings.map(({ code }) => code)).toContain(0);
    await land(rig, round, card);
  }
  const sessions = JSON.parse((await rig.succeed(["session", "list", "--json"])).output);
  expect(sessions).toHaveLength(ROUNDS);
});

test("a chat that has Chromium open is killed", ({ rig }) =>
  killRepeatedly(rig, chatOf("browse"), ROUNDS));

test("Chromium is killed under a chat", async ({ rig, porthole }) => {
  const statuses = (output: string) =>
    eventsIn(output).flatMap((it) => (it.type === "call_finished" ? [it.result.status] : []));
  const isBrowser = ({ command }: { command: string }) =>
    command.includes(porthole.home) && !/--type=|crashpad/.test(command);
  let kills = 0;
  for (let round = 0; kills < ROUNDS; round++) {
    const calm = await rig.succeed(turn("browse", round));
    expect(statuses(calm.output)).toEqual(["done", "done", "done", "done"]);
    await chatOf("browse")(rig, round, async (args) => {
      const running = rig.succeed(args);
      await setTimeout(calm.milliseconds * rig.random());
      const browser = processes().find(isBrowser);
      if (browser && process.kill(browser.id, "SIGKILL")) kills++;
      return running;
    });
  }
});
