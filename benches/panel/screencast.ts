// The floor of the panel's figures: Chromium's own screencast of a page.

import type { Browser } from "@playwright/test";

export const SIZE = { width: 1280, height: 800 };
const JPEG_QUALITY = 80;

/** Opens the page, and gives `onFrame` each JPEG in base64 until the page is closed. */
export async function screencast(
  browser: Browser,
  url: string,
  onFrame: (data: string) => void,
  viewport = SIZE,
) {
  const page = await browser.newPage({ viewport });
  await page.goto(url);
  const session = await page.context().newCDPSession(page);
  session.on("Page.screencastFrame", ({ data, sessionId }) => {
    onFrame(data);
    // The last frames arrive as the page closes.
    session.send("Page.screencastFrameAck", { sessionId }).catch(() => {});
  });
  await session.send("Page.startScreencast", { format: "jpeg", quality: JPEG_QUALITY });
  return { page, session };
}
