import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join, resolve } from "node:path";

const { arch } = process;
const TRIPLE = `${arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;

/** Each command, and the program in its npm package. npm's launcher would add Node's start. */
const PROGRAMS = {
  opencode: `opencode-linux-${arch}/bin/opencode`,
  codex: `@openai/codex-linux-${arch}/vendor/${TRIPLE}/bin/codex`,
  "playwright-mcp": "@playwright/mcp/cli.js",
  "agent-browser": `agent-browser/bin/agent-browser-linux-${arch}`,
};

export function onPath(command: string): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.map((folder) => resolve(folder, command)).find(existsSync);
}

/** Looks in a folder where `npm install` was run, and then on the PATH. */
export function findPeer(command: keyof typeof PROGRAMS, folder?: string): string | undefined {
  const launcher = onPath(command);
  const besideLauncher = launcher && createRequire(realpathSync(launcher)).resolve.paths(command);
  const places = [...(folder ? [resolve(folder, "node_modules")] : []), ...(besideLauncher || [])];
  return places.map((place) => join(place, PROGRAMS[command])).find(existsSync) ?? launcher;
}
