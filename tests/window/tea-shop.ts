// The main job, as the test and the screenshot both play it.

import { writeFileSync } from "node:fs";
import { test as base } from "../ui/support/fixtures.ts";
import { call, type Reply, type ScriptedModel } from "../ui/support/model.ts";
import { Porthole } from "../ui/support/porthole.ts";
import { Desktop, type Point } from "./desktop.ts";

export const TOTAL_FILE = "src/cart/total.ts";
export const COMPOSER = "//textarea[@aria-label='Message']";
export const PAGE = "//canvas[starts-with(@aria-label, 'The page')]";
export const ALLOW_ONCE = "//button[contains(., 'Allow once')]";
const ADD_SENCHA = "[aria-label='Add Sencha to cart']";

export const THE_FIX = call("edit", {
  filePath: TOTAL_FILE,
  oldString: "sum + line.tea.price",
  newString: "sum + line.tea.price * line.quantity",
});

export function inTranscript(text: string): string {
  return `//*[@role='log']//*[text()[contains(., '${text}')]]`;
}

export const test = base.extend<{ desktop: Desktop }>({
  porthole: async ({ model }, use) => {
    const porthole = new Porthole(model, "tea-shop");
    await use(porthole);
    await porthole.dispose();
  },
  desktop: async ({ porthole }, use, info) => {
    porthole.copyTeaShop();
    const desktop = new Desktop(porthole);
    await use(desktop);
    if (info.status !== info.expectedStatus && desktop.isRunning) {
      const picture = await desktop.screenshot().catch(() => undefined);
      if (picture) writeFileSync(info.outputPath("window.png"), picture);
    }
    await desktop.close();
  },
});

function saying(text: string, reply: Reply): Reply {
  return { ...reply, text };
}

function found(pattern: RegExp, text: string): string {
  const match = pattern.exec(text);
  if (!match) throw new Error(`The model looked for ${String(pattern)} in:\n${text}`);
  return match[0];
}

/** Starts the dev server, sees the bug, and fixes it. */
export function scriptTheFix(model: ScriptedModel): void {
  const addSencha = call("browser", { action: "click", selector: ADD_SENCHA });
  model.reply(
    call("bash", { command: "npm run dev" }),
    (output) => call("browser", { action: "open", url: found(/http:\/\/localhost:\d+/, output) }),
    addSencha,
    addSencha,
    saying(
      "Two tins of Sencha should cost €14.00, but the total says €7.00.",
      call("read", { filePath: TOTAL_FILE }),
    ),
    THE_FIX,
  );
}

export async function askForTheFix(desktop: Desktop): Promise<void> {
  await desktop.submit(COMPOSER, "The cart total is wrong. Fix it and check that it works.");
  await desktop.click("//button[contains(., 'Allow for this project')]");
}

/** Where the shop's layout puts Sencha's button, in a panel of the default size. */
export const SENCHA_BUTTON: Point = { x: 328, y: 385 };
export const CART_TOTAL: Point = { x: 590, y: 531 };

export async function pointAtSencha(desktop: Desktop): Promise<void> {
  await desktop.click("//button[normalize-space() = 'Pick']");
  await desktop.find("//*[@aria-label='Pick an element']");
  await desktop.hover(PAGE, SENCHA_BUTTON);
  await desktop.find("//*[@role='status'][contains(., 'src/cart/AddToCart.tsx')]");
}
