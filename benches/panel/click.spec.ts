// From a click to its picture in the panel, beside Chromium's own screencast of the same page.

import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "@playwright/test";
import { expect } from "../../tests/ui/support/fixtures.ts";
import { test, type Panel } from "../../tests/ui/support/panel.ts";
import { median } from "../speed/figures.ts";
import { screencast, SIZE } from "./screencast.ts";

const ROUNDS = 10;
/** An even number, so that each round leaves the page as it found it. */
const CLICKS = 10;
const PAUSE_MS = 250;
/** A person holds the button down for about this long. The click comes when they let go. */
const HOLD_MS = 80;
const TARGET = 1.5;

const PAGE = `<!doctype html><title>Switch</title>
<style>
  body { margin: 0; font: 16px/1.5 sans-serif; overflow: hidden; user-select: none }
  div { height: 100px; background: white } .on div { background: black }
</style>
<script>onclick = () => document.body.classList.toggle("on")</script>
<div></div>${"<p>A pot of tea takes three minutes, and the second cup is the better one.".repeat(20)}`;

/** Clicks come at any moment between two frames. */
function pause(): Promise<void> {
  return sleep(PAUSE_MS + Math.random() * 20);
}

function isDark(jpeg: string, page: Page): Promise<boolean> {
  return page.evaluate(async (data) => {
    const picture = await (await fetch(`data:image/jpeg;base64,${data}`)).blob();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context?.drawImage(await createImageBitmap(picture), -20, -20);
    return (context?.getImageData(0, 0, 1, 1).data[0] ?? NaN) < 128;
  }, jpeg);
}

/** Until the JPEG has arrived, which nobody decodes or draws. */
async function screencastTimes(browser: Browser, url: string, holdMs: number): Promise<number[]> {
  const frames: { at: number; data: string }[] = [];
  const { page, session } = await screencast(browser, url, (data) => {
    frames.push({ at: performance.now(), data });
  });
  await pause();
  const times = [];
  for (let click = 0; click < CLICKS; click++) {
    const place = { x: 200 + click * 10, y: 300, clickCount: 1 };
    const send = (type: "mousePressed" | "mouseReleased") =>
      session.send("Input.dispatchMouseEvent", { type, button: "left", ...place });
    const pressing = Promise.all([
      session.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...place }),
      send("mousePressed"),
    ]);
    if (holdMs > 0) await sleep(holdMs);
    frames.length = 0;
    const began = performance.now();
    await Promise.all([pressing, send("mouseReleased")]);
    await pause();
    const shownAt = async () => {
      for (const { at, data } of frames) {
        if ((await isDark(data, page)) === (click % 2 === 0)) return at;
      }
    };
    await expect.poll(shownAt).toBeDefined();
    times.push(((await shownAt()) ?? NaN) - began);
  }
  await page.close();
  return times;
}

/** Notes, in the window, the time from each release until the canvas has the other colour. */
function timeClicks(): void {
  const times: number[] = [];
  let [releasedAt, wasDark] = [0, false];
  addEventListener("mouseup", ({ timeStamp }) => (releasedAt = timeStamp), true);
  const { prototype } = CanvasRenderingContext2D;
  prototype.drawImage = new Proxy(prototype.drawImage, {
    apply(draw, context: CanvasRenderingContext2D, args) {
      Reflect.apply(draw, context, args);
      const drawnAt = performance.now();
      const isDark = (context.getImageData(20, 20, 1, 1).data[0] ?? NaN) < 128;
      if (isDark !== wasDark) times.push(drawnAt - releasedAt);
      wasDark = isDark;
    },
  });
  Reflect.set(window, "takeClickTimes", () => times.splice(0));
}

async function panelTimes(page: Page, panel: Panel, holdMs: number): Promise<number[]> {
  const take = () =>
    page.evaluate(() => (Reflect.get(window, "takeClickTimes") as () => number[])());
  const { x = 0, y = 0 } = (await panel.canvas.boundingBox()) ?? {};
  await take();
  const times: number[] = [];
  for (let click = 0; click < CLICKS; click++) {
    await page.mouse.click(x + 100 + click * 10, y + 150, { delay: holdMs });
    await pause();
    await expect.poll(async () => times.push(...(await take()))).toBe(click + 1);
  }
  return times;
}

test("a click shows in the panel soon after Chromium has its picture", async ({
  browser,
  page,
  panel,
  serve,
  openWindow,
}) => {
  const url = await serve({ "index.html": PAGE });
  await page.addInitScript(timeClicks);
  await openWindow();
  await panel.button("Device and network").click();
  await page.getByRole("menuitemradio", { name: "Laptop" }).click();
  await panel.open(url, "Switch");
  await expect(panel.canvas).toHaveAttribute("width", String(SIZE.width));

  const compare = async (name: string, holdMs: number) => {
    const [own, inPanel]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      own.push(...(await screencastTimes(browser, url, holdMs)));
      inPanel.push(...(await panelTimes(page, panel, holdMs)));
    }
    const [floor, time] = [median(own), median(inPanel)];
    const figures = `${time.toFixed(1)} ms, and ${floor.toFixed(1)} in Chromium's screencast`;
    console.log(`${name}: ${figures}. Ratio: ${(time / floor).toFixed(2)}`);
    return time / floor;
  };
  await compare("A move, press and release in one instant, with no target", 0);
  expect(await compare(`A click, at most ${TARGET}`, HOLD_MS)).toBeLessThanOrEqual(TARGET);
});
