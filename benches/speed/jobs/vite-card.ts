import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium as playwright } from "@playwright/test";
import { porthole } from "../agents.ts";
import type { Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { start } from "../process.ts";
import { commitAll, newFolder } from "../scratch.ts";

const ROOT = join(import.meta.dirname, "../../..");
const PATIENCE_MS = 300_000;
/** The dev server notes here when the page said that React has drawn it. */
const DRAWN = "node_modules/.cache/drawn";
const MARK = "node_modules/react/edited-by-a-card";

const SOURCES = {
  ".gitignore": "node_modules\n",
  "index.html": `<!doctype html><title>Tea</title><link rel="icon" href="data:,">
    <div id="app"></div><script type="module" src="/main.jsx"></script>`,
  "main.jsx": `import { useEffect } from "react";
    import { createRoot } from "react-dom/client";
    function App() {
      useEffect(() => void fetch("/drawn").then((reply) => reply.text()), []);
      return <h1>Tea</h1>;
    }
    createRoot(document.getElementById("app")).render(<App />);`,
  "vite.config.js": `import { existsSync, mkdirSync, writeFileSync } from "node:fs";
    import react from "@vitejs/plugin-react";
    function note(request, response) {
      mkdirSync("node_modules/.cache", { recursive: true });
      if (!existsSync("${DRAWN}")) writeFileSync("${DRAWN}", String(Date.now()));
      response.end();
    }
    const configureServer = (server) => void server.middlewares.use("/drawn", note);
    export default { plugins: [react(), { name: "drawn", configureServer }] };`,
};

/** Every install comes from the cache that `scripts/bench` has filled. */
function npmVariables(): Record<string, string> {
  const setting = (name: string) =>
    execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  return {
    npm_config_cache: setting("cache"),
    npm_config_registry: setting("registry"),
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
}

/** A small React app with the packages of Porthole's own interface. */
function createApp(): string {
  const folder = newFolder();
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as object;
  const files = {
    ...SOURCES,
    "package.json": JSON.stringify({ ...manifest, scripts: { dev: "vite" } }),
    "package-lock.json": readFileSync(join(ROOT, "package-lock.json")),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  commitAll(folder);
  return folder;
}

async function until(isDone: () => boolean, what: string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!isDone()) {
    assert.ok(performance.now() < deadline, `${what} never came.`);
    await sleep(20);
  }
}

/** Else the kernel would write earlier files out while something is being timed. */
function flush(folder: string): void {
  execFileSync("sync", ["--file-system", folder]);
}

function hasSpareCopy(worktree: string): boolean {
  const kept = join(worktree, "../.packages");
  return existsSync(kept) && readdirSync(kept).some((key) => existsSync(join(kept, key, "spare")));
}

/** Each card edits a package, which no other card and not the checkout may then have. */
async function runCard(installation: Installation, awaitsSpare: boolean): Promise<number> {
  const id = (await installation.command(["board", "add", "Tea"]).output).trim();
  const look = `pwd; cat ${DRAWN}; echo; test -e ${MARK} || echo pristine`;
  const began = Date.now();
  let drawn = NaN;
  const script = async (results: string[]) => {
    if (results.length === 0) return { name: "bash", args: { command: look } };
    if (results.length > 1) return undefined;
    drawn = Number(/^(\d+)\npristine/m.exec(results[0] ?? "")?.[1]);
    assert.ok(drawn, `The page was not drawn, or a package is another card's: ${results[0]}`);
    // A real model's turn outlasts the copying that goes on behind it.
    const worktree = /^\/.*/m.exec(results[0] ?? "")?.[0] ?? "";
    if (awaitsSpare) await until(() => hasSpareCopy(worktree), "The spare copy");
    return { name: "bash", args: { command: `touch ${MARK} && echo marked` } };
  };
  const { results } = await installation.turn(script, ["board", "run", id]);
  assert.ok(results[1]?.includes("marked"), results[1]);
  return drawn - began;
}

export async function cardStarts(program: string, chromium: string): Promise<Figures> {
  const [project, variables] = [createApp(), npmVariables()];
  const agent = porthole(program, { config: { dev: "npm run dev" } });
  const withoutPackages = new Installation(agent, project, chromium, variables);
  const cold = await runCard(withoutPackages, true);
  flush(project);
  const next = await runCard(withoutPackages, false);

  await start("npm", ["ci"], { cwd: project, env: { ...process.env, ...variables } }).output;
  flush(project);
  const first = await runCard(new Installation(agent, project, chromium, variables), false);
  assert.ok(!existsSync(join(project, MARK)), "A card changed the checkout's packages.");
  return figures(cold, first, next);
}

function figures(cold: number, first: number, next: number): Figures {
  return {
    "first card, no packages anywhere, ms": cold,
    "first card, packages in the checkout, ms": first,
    "next card, ms": next,
  };
}

/** It starts Chromium once the server listens, as `porthole board run` does. */
export async function cardByHand(chromium: string): Promise<Figures> {
  const project = createApp();
  const options = { cwd: join(newFolder(), "card"), env: { ...process.env, ...npmVariables() } };
  mkdirSync(options.cwd);
  flush(project);
  const began = Date.now();
  await start("git", ["worktree", "add", options.cwd], { cwd: project }).output;
  await start("npm", ["ci"], options).output;
  const server = spawn("npm", ["run", "dev"], { ...options, detached: true });
  try {
    let printed = "";
    server.stdout.on("data", (chunk: Buffer) => (printed += chunk.toString()));
    const address = () => /http:\/\/localhost:\d+/.exec(printed)?.[0];
    await until(() => address() !== undefined, "The dev server's address");
    const browser = await playwright.launch({ executablePath: chromium });
    const page = await browser.newPage();
    const drawing = page.waitForResponse("**/drawn", { timeout: PATIENCE_MS });
    await Promise.all([drawing, page.goto(address() ?? "")]).finally(() => browser.close());
  } finally {
    if (server.pid) process.kill(-server.pid);
  }
  const took = Number(readFileSync(join(options.cwd, DRAWN), "utf8")) - began;
  return figures(took, took, took);
}
