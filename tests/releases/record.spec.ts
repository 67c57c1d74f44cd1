// Keeps what this version stores, for tests/src/releases.rs to open in every later one.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Methods } from "../../ui/src/api/protocol.ts";
import { expect, test } from "../ui/support/fixtures.ts";
import { ScriptedModel } from "../ui/support/model.ts";
import { Porthole } from "../ui/support/porthole.ts";
import { recordKill } from "./killed.ts";
import { PROJECT_FILES, USER_SETTINGS } from "./settings.ts";
import { Work } from "./work.ts";

const DATABASE = "data/store/porthole.db";
const KEPT = [
  "porthole.json",
  "data/keys",
  "data/store/blobs",
  "data/checkpoints/objects",
  "data/outputs",
];

function configure(porthole: Porthole, model: ScriptedModel, compaction: object): void {
  const judge = { limit: { context: 90_000 }, cost: { input: 3, output: 15 } };
  const big = { options: { baseURL: model.baseUrl }, models: { judge } };
  const provider = { ...model.config.provider, big };
  porthole.configure({ ...USER_SETTINGS, provider, compaction });
}

function sqlite(porthole: Porthole, command: string): string {
  return execFileSync("sqlite3", [join(porthole.home, DATABASE), command], { encoding: "utf8" });
}

/** What a window would be told, an exchange a line. */
async function readEverything(porthole: Porthole): Promise<string> {
  const { project } = porthole;
  let lines = "";
  const ask = async <M extends keyof Methods>(method: M, params: Methods[M]["params"]) => {
    const reply = await porthole.request(method, params);
    // A timetable follows from the clock.
    const stored = (key: string, value: unknown) => (key === "timetable" ? undefined : value);
    lines += JSON.stringify({ request: { method, params }, reply }, stored) + "\n";
    return reply;
  };
  await ask("project.list", {});
  await ask("session.list", { project });
  await ask("session.search", { project, query: "oolong" });
  await ask("board.list", { project });
  await ask("proof.list", { project });
  await ask("routine.list", { project });
  for (const session of sqlite(porthole, "SELECT id FROM sessions").trim().split("\n")) {
    await ask("session.records", { session });
  }
  return lines;
}

test("record this version", async ({ porthole, model }) => {
  porthole.write(PROJECT_FILES);
  porthole.commitProject();
  configure(porthole, model, { threshold: 0.1, auto: false });
  await porthole.start();
  const { version } = await porthole.request("app.info", {});
  const folder = join(import.meta.dirname, version);
  expect(fs.existsSync(folder), `${version} is recorded, and must stay as it is`).toBe(false);

  const work = new Work(porthole, model);
  await work.trust();
  await work.longSession();
  configure(porthole, model, { threshold: 0.1 });
  await work.longSession();
  configure(porthole, model, { threshold: 0.8, model: "local/coder" });
  await porthole.request("provider.connect", { id: "big", key: "sk-kept-key" });
  await porthole.request("rules.set", { key: "bash", pattern: "curl *", action: "deny" });
  await work.asksAndSubagents();
  await work.plansAndLoops();
  await work.turnsThatEndBadly();
  await work.proof();
  await work.routinesAndChannels();
  await work.edits();
  await work.board();
  await porthole.stop();
  await porthole.start();
  const exchanges = await readEverything(porthole);
  await porthole.stop();

  const keep = (path: string, text: string) => {
    const portable = text
      .replaceAll(dirname(porthole.home), "@ROOT@")
      .replaceAll(new URL(model.baseUrl).origin, "@MODEL@");
    fs.writeFileSync(join(folder, path), portable);
  };
  for (const path of KEPT.filter((path) => fs.existsSync(join(porthole.home, path)))) {
    fs.cpSync(join(porthole.home, path), join(folder, "home", path), { recursive: true });
  }
  for (const path of ["porthole.json", "data/keys/servers.json"]) {
    keep(`home/${path}`, fs.readFileSync(join(porthole.home, path), "utf8"));
  }
  const format = sqlite(porthole, "PRAGMA user_version").trim();
  keep("porthole.sql", `${sqlite(porthole, ".dump")}PRAGMA user_version = ${format};\n`);
  keep("exchanges.jsonl", exchanges);
  keep("shop.git-export", porthole.git("fast-export", "--all"));

  const secondModel = await ScriptedModel.start();
  const killed = new Porthole(secondModel);
  try {
    await recordKill(killed, secondModel, folder);
  } finally {
    await killed.dispose();
    secondModel.stop();
  }
});
