// A page that changes with every frame, and how many of its frames arrive.

import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "@playwright/test";
import { screencast, SIZE } from "./screencast.ts";

const WARM_UP_MS = 2000;
const SAMPLE_MS = 5000;

export const ANIMATION = `<!doctype html><title>Animation</title>
<style>
  body { margin: 0; font: 16px/1.5 sans-serif; overflow: hidden }
  div { position: fixed; top: 250px; width: 300px; height: 300px; background: teal;
        animation: slide 2s linear infinite alternate }
  @keyframes slide { to { translate: calc(100vw - 300px) } }
</style>
<div></div>${"<p>A pot of tea takes three minutes, and the second cup is the better one.".repeat(20)}`;

export async function perSecond(count: () => number | Promise<number>): Promise<number> {
  await sleep(WARM_UP_MS);
  const [before, start] = [await count(), performance.now()];
  await sleep(SAMPLE_MS);
  return (((await count()) - before) * 1000) / (performance.now() - start);
}

export async function screencastRate(browser: Browser, url: string, size = SIZE): Promise<number> {
  let frames = 0;
  const { page } = await screencast(browser, url, () => frames++, size);
  const rate = await perSecond(() => frames);
  await page.close();
  return rate;
}

/** Runs in the window. From then on, `window.paints` counts the pictures that it draws. */
export function countPaints(): void {
  const { prototype } = CanvasRenderingContext2D;
  prototype.drawImage = new Proxy(prototype.drawImage, {
    apply(draw, context, args) {
      Reflect.set(window, "paints", Reflect.get(window, "paints") + 1);
      return Reflect.apply(draw, context, args);
    },
  });
  Reflect.set(window, "paints", 0);
}

/** Runs in the window. */
export function paintsSoFar(): number {
  return Number(Reflect.get(window, "paints"));
}
