// Frames a second in the real window's panel, beside Chromium's own screencast at the same size.

import { chromium, expect } from "@playwright/test";
import { findChromium } from "../../tests/ui/support/chromium.ts";
import { test } from "../../tests/ui/support/panel.ts";
import { Desktop } from "../../tests/window/desktop.ts";
import { PAGE } from "../../tests/window/tea-shop.ts";
import {
  ANIMATION,
  countPaints,
  paintsSoFar,
  perSecond,
  screencastRate,
} from "../panel/animation.ts";
import { median } from "../speed/figures.ts";

const ROUNDS = 3;
const TARGET = 50;

function sizeOf(canvas: HTMLElement) {
  const { width, height } = canvas as HTMLCanvasElement;
  return { width, height };
}

test("the window's panel", async ({ porthole, serve }) => {
  const url = await serve({ "index.html": ANIMATION });
  const desktop = new Desktop(porthole);
  const inPanel = [];
  let size;
  try {
    await desktop.open();
    await desktop.evaluate("//body", countPaints);
    await desktop.submit("//input[@aria-label='Address']", url);
    for (let round = 0; round < ROUNDS; round++) {
      inPanel.push(await perSecond(() => desktop.evaluate(PAGE, paintsSoFar)));
    }
    size = await desktop.evaluate(PAGE, sizeOf);
  } finally {
    await desktop.close();
  }
  const browser = await chromium.launch({ executablePath: findChromium() });
  const own = await screencastRate(browser, url, size).finally(() => browser.close());

  const rates = `${median(inPanel).toFixed(1)}, and ${own.toFixed(1)} in Chromium's screencast`;
  console.log(`Frames a second at ${size.width}×${size.height}, at least ${TARGET}: ${rates}`);
  expect(median(inPanel)).toBeGreaterThanOrEqual(TARGET);
});
