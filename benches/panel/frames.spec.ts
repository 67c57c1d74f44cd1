// Frames a second in the panel under `porthole serve`, and what the panel costs while it is hidden.
// CPU time is read from /proc, so this runs on Linux.

import { readdirSync, readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect } from "../../tests/ui/support/fixtures.ts";
import { test } from "../../tests/ui/support/panel.ts";
import { median } from "../speed/figures.ts";
import { ANIMATION, countPaints, paintsSoFar, perSecond, screencastRate } from "./animation.ts";
import { SIZE } from "./screencast.ts";

const ROUNDS = 3;

/** The fields after the program's name. A process may end while the list is read. */
function statOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
  } catch {
    return [];
  }
}

/** In hundredths of a second, so that its rate is a percentage of one core. */
function cpuTicks(pid: string): number {
  const [user = 0, system = 0] = statOf(pid).slice(11, 13).map(Number);
  return user + system;
}

function descendantsOf(parent: string): string[] {
  const children = readdirSync("/proc").filter((pid) => statOf(pid)[1] === parent);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function enginePid(): string {
  const isEngine = (pid: string) =>
    statOf(pid)[1] === String(process.pid) &&
    readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("\0serve\0");
  const pid = readdirSync("/proc").find(isEngine);
  if (!pid) throw new Error("`porthole serve` is not among this process's children");
  return pid;
}

async function windowCpu(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return (metrics.find(({ name }) => name === "ProcessTime")?.value ?? NaN) * 100;
  };
}

test("the panel keeps up, and rests while hidden", async ({
  browser,
  page,
  panel,
  serve,
  openWindow,
}) => {
  const url = await serve({ "index.html": ANIMATION, "still.html": "<title>Still</title>" });
  await page.addInitScript(countPaints);
  const paints = () => page.evaluate(paintsSoFar);
  await openWindow();
  await panel.button("Device and network").click();
  await page.getByRole("menuitemradio", { name: "Laptop" }).click();

  const [own, inPanel]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    await panel.open(`${url}/still.html`, "Still");
    own.push(await screencastRate(browser, url));
    await panel.open(url, "Animation");
    await expect(panel.canvas).toHaveAttribute("width", String(SIZE.width));
    inPanel.push(await perSecond(paints));
  }

  const [engine, windowTicks] = [enginePid(), await windowCpu(page)];
  const chromium = descendantsOf(engine);
  const chromiumTicks = () => chromium.reduce((sum, pid) => sum + cpuTicks(pid), 0);
  await page.getByRole("tab", { name: "Plan" }).click();
  const [hiddenFrames = NaN, hiddenEngine = NaN, hiddenWindow = NaN, hiddenChromium = NaN] =
    await Promise.all([paints, () => cpuTicks(engine), windowTicks, chromiumTicks].map(perSecond));

  const figures = {
    "Chromium's screencast, frames a second": median(own),
    "Panel, frames a second": median(inPanel),
    "Hidden: frames a second": hiddenFrames,
    "Hidden: engine, % of a core": hiddenEngine,
    "Hidden: window, % of a core": hiddenWindow,
    "Hidden: Chromium, % of a core": hiddenChromium,
  };
  for (const [name, value] of Object.entries(figures)) console.log(`${name}: ${value.toFixed(1)}`);

  expect.soft(median(inPanel)).toBeGreaterThanOrEqual(Math.min(30, 0.8 * median(own)));
  expect.soft(hiddenFrames).toBe(0);
  expect.soft(hiddenEngine + hiddenWindow + hiddenChromium).toBeLessThan(1);
});
