// The files of a Porthole that was killed at work, as they lay on the disk.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Card, CardFields, CardStatus } from "../../ui/src/api/protocol.ts";
import { scriptCards } from "../ui/support/board.ts";
import { call, type ScriptedModel } from "../ui/support/model.ts";
import { REPOSITORY, type Porthole } from "../ui/support/porthole.ts";

type Status = CardStatus["type"];

/** A new status fails to compile here until it has a card. */
const TITLES = {
  idle: "Rest",
  blocked: "Follow the review",
  queued: "Stand in line",
  setting_up: "Unpack",
  working: "Ponder",
  waiting: "Ask first",
  checking: "Wait for the gate",
  review: "Add prices",
  merging: "Land slowly",
  conflict: "Sell coffee",
  failed: "Break the kettle",
  over_budget: "Spend it all",
  attempts: "Try twice",
  done: "Sell cocoa",
} satisfies Record<Status, string>;

const SLOTS = 4;
const FOREVER = "sleep 600";
const KEPT = [
  "home/data/store",
  "home/data/checkpoints",
  "home/data/outputs",
  "home/data/worktrees",
  "shop",
];

async function* unfinished(): AsyncIterable<string> {
  yield "Let me see";
  await new Promise(() => undefined);
}

function script(model: ScriptedModel): void {
  const bash = (command: string) => call("bash", { command });
  const names = bash("echo name > name.txt");
  scriptCards(model, {
    [TITLES.done]: [bash("echo cocoa > teas.txt")],
    [TITLES.conflict]: [bash("echo coffee > teas.txt")],
    [TITLES.review]: [bash("echo sencha 12 > prices.txt")],
    [TITLES.merging]: [bash("echo slow > slow.txt")],
    [TITLES.checking]: [bash("echo gate > gate.txt")],
    [TITLES.over_budget]: [bash("echo spent > spent.txt")],
    [TITLES.attempts]: [names, { text: "Named." }, names],
    [TITLES.failed]: [{ error: { status: 400, message: "No such kettle" } }],
    [TITLES.waiting]: [call("bash", { command: "uname", network: true })],
    [TITLES.working]: [bash("echo half > half.txt"), { more: unfinished() }],
    "Count far": [bash("seq 30000"), { more: unfinished() }],
  });
}

async function reachEveryStatus(porthole: Porthole): Promise<void> {
  const { project } = porthole;
  const configure = (parallel: number, setup = "") =>
    porthole.configure({ approval: "auto-edit", kanban: { parallel, setup } });
  const add = (status: Status, fields: CardFields = {}) =>
    porthole.request("card.add", { project, fields: { title: TITLES[status], ...fields } });
  const now = async ({ id }: Card) =>
    (await porthole.request("board.list", { project })).cards.find((card) => card.id === id);
  const reaches = (card: Card, status: Status) =>
    expect.poll(async () => (await now(card))?.run.status.type).toBe(status);
  async function run(status: Status, fields?: CardFields, reached = status): Promise<Card> {
    const card = await add(status, fields);
    await porthole.request("card.run", { card: card.id });
    await reaches(card, reached);
    return (await now(card)) ?? card;
  }
  const merge = ({ id }: Card) => porthole.request("card.merge", { card: id, overrideGate: false });

  // With one slot, the attempts take their replies in turn.
  configure(1);
  const attempted = await add("attempts");
  await porthole.request("card.startAttempts", { card: attempted.id, attempts: [{}, {}] });
  await expect.poll(async () => (await now(attempted))?.role).toBe("review");

  configure(SLOTS);
  await add("idle");
  const [done, conflict] = [await run("done", {}, "review"), await run("conflict", {}, "review")];
  await merge(done);
  await merge(conflict);
  const reviewed = await run("review");
  fs.writeFileSync(join(reviewed.run.worktree ?? "", "unsaved.txt"), "by hand\n");
  await run("blocked", { after: [reviewed.number] });
  await run("failed");
  await run("over_budget", { choices: { maxSteps: 1 } });

  const gate = `test ! -e hold || ${FOREVER}`;
  const merging = await run("merging", { choices: { gate } }, "review");
  fs.writeFileSync(join(merging.run.worktree ?? "", "hold"), "");
  merge(merging).catch(() => undefined);
  await expect.poll(async () => (await now(merging))?.run.doing).toContain(FOREVER);

  const working = await run("working");
  await expect.poll(async () => (await now(working))?.run.steps).toBe(1);
  await run("waiting");
  await run("checking", { choices: { gate: FOREVER } });
  configure(SLOTS, FOREVER);
  const unpacking = await run("setting_up");
  await expect.poll(async () => (await now(unpacking))?.run.doing).toMatch(/worktree|sleep/);
  await run("queued");
}

/** A database cannot hold a placeholder, so only the temporary folder's own path may be in it. */
function expectNothingOfThisMachine(root: string): void {
  for (const kept of KEPT) {
    const entries = fs.readdirSync(join(root, kept), { recursive: true, withFileTypes: true });
    for (const entry of entries.filter((it) => it.isFile())) {
      const file = join(entry.parentPath, entry.name);
      const bytes = fs.readFileSync(file);
      const found = [REPOSITORY, `${homedir()}/`].filter((path) => bytes.includes(path));
      expect(found, file).toEqual([]);
    }
  }
}

/** Writes `killed.tar.gz`, and in `killed.json` what that has to give again. */
export async function recordKill(porthole: Porthole, model: ScriptedModel, folder: string) {
  const { project, root } = porthole;
  porthole.write({ "teas.txt": "sencha\n" });
  porthole.commitProject();
  script(model);
  await porthole.start();
  await porthole.request("project.open", { path: project });
  await reachEveryStatus(porthole);

  const prompt = { text: "Count far", attachments: [] };
  const chat = await porthole.request("session.send", { project, prompt, files: [], choices: {} });
  await expect.poll(() => model.messages().at(-1)).toContain("30000");
  const records = await porthole.request("session.records", { session: chat.id });
  const { cards } = await porthole.request("board.list", { project });
  const statuses = Object.fromEntries(cards.map(({ title, run }) => [run.status.type, title]));
  expect(statuses).toEqual(TITLES);
  await porthole.stop("SIGKILL");

  expect(fs.statSync(join(root, "home/data/store/porthole.db-wal")).size).toBeGreaterThan(0);
  fs.rmSync(join(project, ".git/hooks"), { recursive: true, force: true });
  expectNothingOfThisMachine(root);
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
  const archive = join(folder, "killed.tar.gz");
  execFileSync("tar", ["-czf", archive, "--exclude=*-shm", ...anonymous, "-C", root, ...KEPT]);
  const summary = { project, statuses, chat: chat.id, records: records.length };
  fs.writeFileSync(join(folder, "killed.json"), `${JSON.stringify(summary, null, 2)}\n`);
}
