// Times Porthole beside its peers. `scripts/bench` starts it, and docs/performance.md explains it.

import { cpus, release, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { codex, opencode, porthole } from "./agents.ts";
import { Installation } from "./installation.ts";
import { PARTS, type Field } from "./parts.ts";
import { findPeer, onPath } from "./peers.ts";
import { start } from "./process.ts";
import { newFolder, removeScratch } from "./scratch.ts";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

function findField(program: string, peers?: string): Field {
  const chromium = process.env.PORTHOLE_CHROME ?? BROWSERS.map(onPath).find(Boolean);
  if (!chromium) throw new Error("Chromium was not found. Install it, or set PORTHOLE_CHROME.");
  const playwrightMcp = findPeer("playwright-mcp", peers);
  const [opencodeProgram, codexProgram] = [findPeer("opencode", peers), findPeer("codex", peers)];
  return {
    porthole: porthole(program),
    opencode: opencodeProgram ? opencode(opencodeProgram, playwrightMcp) : undefined,
    codex: codexProgram ? codex(codexProgram) : undefined,
    playwrightMcp,
    agentBrowser: findPeer("agent-browser", peers),
    ripgrep: onPath("rg"),
    chromium,
  };
}

async function printVersions(field: Field): Promise<void> {
  const gigabytes = Math.round(totalmem() / 2 ** 30);
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${gigabytes} GB, Linux ${release()}`);
  const programs = {
    Porthole: field.porthole.program,
    opencode: field.opencode?.program,
    Codex: field.codex?.program,
    "Playwright MCP": field.playwrightMcp,
    "agent-browser": field.agentBrowser,
    Chromium: field.chromium,
    ripgrep: field.ripgrep,
  };
  const env = { PATH: process.env.PATH, HOME: newFolder() };
  for (const [name, program] of Object.entries(programs)) {
    const said = program && (await start(program, ["--version"], { env }).output);
    console.log(`${name} ${said?.match(/\d+(\.\d+)+/)?.[0] ?? "is not installed"}`);
  }
}

/** Without its sandbox Porthole would be quicker, and the figures would not be its own. */
async function checkSandbox(field: Field): Promise<void> {
  const call = { name: "bash", args: { command: "echo parent=$PPID" } };
  const installation = new Installation(field.porthole, newFolder());
  const { results } = await installation.turn(({ length }) => (length === 0 ? call : undefined));
  if (!/parent=1\b/.test(results.join())) {
    throw new Error("Commands run outside the sandbox here. `porthole doctor` says why.");
  }
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: {
      program: { type: "string", default: "target/release/porthole" },
      peers: { type: "string" },
      runs: { type: "string", default: "3" },
    },
    allowPositionals: true,
  });
  const field = findField(values.program, values.peers);
  await printVersions(field);
  await checkSandbox(field);
  for (const [name, part] of Object.entries(PARTS)) {
    if (positionals.includes(name)) await part(field, Number(values.runs));
  }
}

process.on("exit", removeScratch);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
await main();
