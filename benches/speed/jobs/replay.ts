import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JSONReport } from "@playwright/test/reporter";
import type { ProofReport } from "../../../ui/src/api/protocol.ts";
import { PASSWORD, startSite } from "../../proofs/server.ts";
import type { Agent } from "../agents.ts";
import { median, type Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import { start, timed, type Running } from "../process.ts";
import { newFolder } from "../scratch.ts";

const ROOT = join(import.meta.dirname, "../../..");
const PROOFS = ".porthole/proofs";
const RECORDED = join(ROOT, "benches/proofs", PROOFS);
/** Those that pass, but for two whose steps do not name their frame or tab, as an export needs. */
const NAMES = ["dialog", "form", "menu-and-back", "shadow-root", "sign-in", "transition"];
/** It fills a form, sends it and checks the answer. */
const THE_ONE = "form";
const VARIABLES = { PROOF_PASSWORD: PASSWORD };

/** Runs these proofs, or all. It gives the time of each, and fails unless each passed. */
type Runner = (names: string[]) => { running: Running; durations(output: string): number[] };

async function measureWith(prepare: (project: string) => Promise<Runner>): Promise<Figures> {
  const { base, stop } = await startSite(0);
  try {
    const run = await prepare(projectFor(base));
    const timeOf = async (names: string[], count: number) => {
      const { running, durations } = run(names);
      const whole = await timed(running);
      const each = durations(await running.output);
      assert.equal(each.length, count);
      return { whole, each };
    };
    // This one comes first, so that the other finds a profile and a cache of compiled tests.
    const all = await timeOf([], NAMES.length);
    const one = await timeOf([THE_ONE], 1);
    return {
      "one proof, whole command, ms": one.whole,
      [`${NAMES.length} proofs, whole command, ms`]: all.whole,
      "a proof once the browser runs, ms": median(all.each.slice(1)),
    };
  } finally {
    stop();
  }
}

function projectFor(base: string): string {
  const project = newFolder();
  mkdirSync(join(project, PROOFS), { recursive: true });
  for (const name of NAMES) {
    const proof = readFileSync(join(RECORDED, `${name}.json`), "utf8");
    writeFileSync(
      join(project, PROOFS, `${name}.json`),
      proof.replaceAll("http://localhost:5173", base),
    );
  }
  return project;
}

export function replays(porthole: Agent, chromium: string): Promise<Figures> {
  const durations = (output: string) =>
    (JSON.parse(output) as ProofReport[]).map(({ last }) => {
      assert.equal(last?.ending, "passed", last?.message);
      return last.durationMs;
    });
  return measureWith((project) => {
    const installation = new Installation(porthole, project, chromium, VARIABLES);
    return Promise.resolve((names) => ({
      running: installation.command(["proof", "run", "--json", ...names]),
      durations,
    }));
  });
}

/** With Playwright's defaults, so it takes no pictures and no trace. */
export function replaysByPlaywright(porthole: Agent, chromium: string): Promise<Figures> {
  const durations = (output: string) =>
    (JSON.parse(output) as JSONReport).suites
      .flatMap(({ specs }) => specs.flatMap(({ tests }) => tests.flatMap(({ results }) => results)))
      .map(({ status, duration }) => {
        assert.equal(status, "passed");
        return duration;
      });
  return measureWith(async (project) => {
    const installation = new Installation(porthole, project);
    for (const name of NAMES) {
      const test = await installation.command(["proof", "export", name]).output;
      writeFileSync(join(project, `${name}.spec.js`), test);
    }
    const config = { reporter: "json", use: { launchOptions: { executablePath: chromium } } };
    writeFileSync(
      join(project, "playwright.config.js"),
      `export default ${JSON.stringify(config)}`,
    );
    symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
    const options = { cwd: project, env: { ...process.env, ...VARIABLES } };
    const program = join(ROOT, "node_modules/.bin/playwright");
    return (names) => ({
      running: start(program, ["test", ...names.map((name) => `/${name}.spec`)], options),
      durations,
    });
  });
}
