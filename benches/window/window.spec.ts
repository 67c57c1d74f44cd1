// The window's figures, each against its target. scripts/bench-window runs it.

import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "../../tests/ui/support/fixtures.ts";
import type { ScriptedModel } from "../../tests/ui/support/model.ts";
import { type Porthole, PROGRAM } from "../../tests/ui/support/porthole.ts";
import { Desktop } from "../../tests/window/desktop.ts";
import { COMPOSER, inTranscript } from "../../tests/window/tea-shop.ts";
import { startWindowManager, xdotool } from "../../tests/window/x11.ts";
import { holdChat, steadyStream, writeProject } from "./chats.ts";
import { drawnPage, openChat, startTimingFrames, stopTimingFrames } from "./in-page.ts";
import { megabytes, processorMs } from "./processes.ts";
import { type Picture, Screen } from "./screen.ts";

const STARTS = 7;
const OPENINGS = 7;
const SETTLE_MS = 4000;
const IDLE_MS = 15_000;
const INPUT_SECONDS = 8;
const LONGEST_FRAME_MS = 50;

const BUILT_ASSETS = join(import.meta.dirname, "../../ui/dist/assets");
const EMPTY_PAGE = "<!doctype html><h1 style='margin: 200px'>An empty Tauri window</h1>";

const SHORT = "A short chat";
const LONG = "A long chat";
const NEW_CHAT = "//nav//button[contains(., 'New chat')]";
const LOG = "//*[@role='log']";

const ENVIRONMENT = {
  GDK_BACKEND: "x11",
  NO_AT_BRIDGE: "1",
  // As from a terminal: the time that the person's login shell takes is not Porthole's.
  TERM: "xterm",
  // Porthole sets this where there is no graphics card, so the empty window gets it too.
  WEBKIT_DISABLE_COMPOSITING_MODE: "1",
};

function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] ?? NaN;
}

function report(name: string, value: number, limit: number, unit: string, detail: string): void {
  const verdict = value <= limit ? "holds " : "MISSES";
  const figure = `${value.toFixed(unit === "×" || unit === "%" ? 2 : 0)} ${unit}`;
  const target = `at most ${limit} ${unit}`;
  console.log(`${verdict}  ${name.padEnd(38)}${figure.padEnd(9)}${target.padEnd(16)}${detail}`);
  if (!(value <= limit)) test.info().status = "failed";
}

function chatLink(title: string): string {
  return `//nav//button[contains(., '${title}')][not(@aria-haspopup)]`;
}

/** Starts a program, and ends it when `use` is done with it. */
async function running<Result>(
  porthole: Porthole,
  [program = "", ...args]: string[],
  use: (pid: number) => Promise<Result>,
) {
  const child = spawn(program, args, { env: porthole.environment(ENVIRONMENT), stdio: "ignore" });
  const ended = once(child, "exit");
  try {
    return await use(child.pid ?? NaN);
  } finally {
    child.kill();
    await ended;
    await sleep(300);
  }
}

async function measureIdling(pid: number) {
  async function reportIdle(name: string) {
    const before = processorMs(pid);
    await sleep(IDLE_MS);
    const share = (100 * (processorMs(pid) - before)) / IDLE_MS;
    report(name, share, 1, "%", `of one core, over ${IDLE_MS / 1000} s`);
  }
  await reportIdle("idle, with a blinking caret");
  await xdotool("key", "Tab");
  await sleep(SETTLE_MS);
  await reportIdle("idle, with none");
}

/** The command of a Tauri window that shows this page, and has Porthole's styles and fonts for it. */
function bareWindow(folder: string, html: string): string[] {
  const page = join(folder, "page");
  mkdirSync(page, { recursive: true });
  cpSync(BUILT_ASSETS, join(page, "assets"), { recursive: true });
  writeFileSync(join(page, "index.html"), html);
  return [join(dirname(PROGRAM), "examples/empty-window"), join(folder, "data"), page];
}

/** The floor is a window that is handed `drawnChat`, and has neither scripts nor an engine. */
async function measureStart(porthole: Porthole, drawnChat: string) {
  const screen = new Screen();
  const ownCommand = [`${PROGRAM}-desktop`];
  const commands = [
    bareWindow(join(porthole.home, "empty"), EMPTY_PAGE),
    bareWindow(join(porthole.home, "floor"), drawnChat),
    ownCommand,
  ];
  const programs = [];
  for (const command of commands) {
    const settle = async (pid: number) => {
      await sleep(SETTLE_MS);
      const [memory, heap] = [megabytes(pid, "Pss"), megabytes(pid, "Pss_Anon")];
      const settled = { picture: screen.photograph(), memory, heap };
      if (command === ownCommand) await measureIdling(pid);
      return settled;
    };
    programs.push({
      command,
      times: [] as number[],
      ...(await running(porthole, command, settle)),
    });
  }
  const timeUntil = async (picture: Picture, start: number) => {
    await screen.waitFor(picture);
    return performance.now() - start;
  };
  for (let round = 0; round < STARTS; round++) {
    for (const { command, picture, times } of programs) {
      expect(screen.shows(picture), "the picture tells the window from no window").toBe(false);
      const start = performance.now();
      times.push(await running(porthole, command, () => timeUntil(picture, start)));
    }
  }
  screen.close();

  const [empty, floor, own] = programs.map((it) => ({ ...it, time: median(it.times) }));
  if (!empty || !floor || !own) return;
  const beside = (key: "time" | "memory" | "heap", unit: string) =>
    `${own[key].toFixed(0)} ${unit}; the empty window ${empty[key].toFixed(0)}; the chat as plain HTML ${floor[key].toFixed(0)}`;
  report("start, with a chat of 100 events", own.time / empty.time, 1.5, "×", beside("time", "ms"));
  report(
    "memory beyond the empty window",
    own.memory - empty.memory,
    80,
    "MB",
    beside("memory", "MB"),
  );
  console.log(`        of that, backed by no file: ${beside("heap", "MB")}`);
}

async function measureOpening(desktop: Desktop) {
  const times = { [SHORT]: [] as number[], [LONG]: [] as number[] };
  const whole = [];
  for (let round = 0; round < OPENINGS; round++) {
    for (const title of [LONG, SHORT] as const) {
      await desktop.click(NEW_CHAT);
      await sleep(200);
      const opened = await desktop.evaluate(chatLink(title), openChat);
      times[title].push(opened.end);
      if (title === LONG) whole.push(opened.whole);
    }
  }
  const [short, long, all] = [median(times[SHORT]), median(times[LONG]), median(whole)];
  const detail = `${long.toFixed(0)} ms and ${short.toFixed(0)} ms; all 10,000 are there after ${all.toFixed(0)} ms`;
  report("opening 10,000 events, beside 100", long / short, 2, "×", detail);
}

async function reportFrames(desktop: Desktop, name: string, act: () => Promise<unknown>) {
  await desktop.evaluate("//body", startTimingFrames);
  await act();
  const frames = await desktop.evaluate("//body", stopTimingFrames);
  const long = frames.filter((frame) => frame > LONGEST_FRAME_MS).length;
  const detail = `${long} of ${frames.length} frames are longer; the median is ${median(frames).toFixed(0)} ms`;
  report(`longest frame, ${name}`, Math.max(...frames), LONGEST_FRAME_MS, "ms", detail);
}

/** Keys and the wheel come through the X server, as a person's do. */
async function measureFrames(desktop: Desktop, model: ScriptedModel) {
  await desktop.evaluate(chatLink(LONG), openChat);
  // The first reply ends while the keys go down, so that storing it and running a call are timed too.
  const calls = [{ name: "read", args: { filePath: "src/part0.ts" } }];
  model.reply({ more: steadyStream(INPUT_SECONDS - 1), calls });
  model.reply({ more: steadyStream(INPUT_SECONDS + 10) });
  await desktop.submit(COMPOSER, "Explain each part");
  await desktop.find(inTranscript("Part 0"));

  const words = "and then look at how the cart rounds its prices "
    .repeat(9)
    .slice(0, 10 * INPUT_SECONDS);
  // The delay is shared between a key's press and its release.
  await reportFrames(desktop, "typing", () => xdotool("type", "--delay", "200", words));
  expect(await desktop.evaluate(COMPOSER, (box) => (box as HTMLTextAreaElement).value)).toBe(words);

  const top = () => desktop.evaluate(LOG, (log) => log.scrollTop);
  const wheelUp = () => xdotool("click", "--repeat", `${20 * INPUT_SECONDS}`, "--delay", "50", "4");
  await xdotool("mousemove", "560", "400");
  const before = await top();
  await reportFrames(desktop, "scrolling", wheelUp);
  expect(await top(), "the wheel scrolled the chat").toBeLessThan(before - 1000);
  const status = "//*[@role='status'][starts-with(., 'The agent is')]";
  expect(await desktop.evaluate(status, (it) => it.textContent)).toBe("The agent is working");
}

test("the window", async ({ porthole, model }) => {
  writeProject(porthole);
  await porthole.start();
  expect(await holdChat(porthole, model, LONG, 100)).toBeGreaterThanOrEqual(10_000);
  expect(await holdChat(porthole, model, SHORT, 1)).toBe(101);
  await porthole.stop();

  const manager = await startWindowManager();
  const desktop = new Desktop(porthole);
  try {
    await desktop.open(ENVIRONMENT);
    await measureOpening(desktop);
    await measureFrames(desktop, model);
    // The next start shows the chat that was open last.
    await desktop.click("//button[normalize-space()='Stop']");
    await desktop.evaluate(chatLink(SHORT), openChat);
    await sleep(SETTLE_MS);
    const drawnChat = await desktop.evaluate("//body", drawnPage);
    await desktop.close();
    await measureStart(porthole, drawnChat);
  } finally {
    await desktop.close();
    manager.kill();
  }
});
