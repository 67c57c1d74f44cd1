// How often a pick names the right line, in apps from each framework's own scaffolder.
//
// The truth comes from a first run in which each tag carries its own line as an attribute. The
// files are then put back, so Porthole meets the app as it was scaffolded.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import type { Browser } from "@playwright/test";
import { call, expect, send, test } from "../../tests/ui/support/fixtures.ts";
import type { ScriptedModel } from "../../tests/ui/support/model.ts";
import type { Porthole } from "../../tests/ui/support/porthole.ts";
import { APPS, rewrite, type App } from "./apps.ts";

const PICKS = 20;
const ADDED_LINES = 3;
const START_TAG = /(?<![\w'"])<(?!script|style|template)([a-z][a-z\d]*|Image)(?=[\s>]|$)/g;

interface Truth {
  selector: string;
  path: string;
  line: number;
}

async function withServer<T>(app: App, folder: string, use: (url: string) => Promise<T>) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  probe.close();
  const [program = "", ...args] = app.server;
  const server = spawn(join(folder, "node_modules/.bin", program), [...args, String(port)], {
    cwd: folder,
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1" },
    stdio: ["pipe", "ignore", "inherit"],
  });
  try {
    const url = `http://127.0.0.1:${port}/`;
    await expect(() => fetch(url)).toPass({ timeout: 180_000 });
    return await use(url);
  } finally {
    if (server.kill()) await once(server, "exit");
  }
}

async function findTruths(app: App, porthole: Porthole, browser: Browser): Promise<Truth[]> {
  const originals = Object.fromEntries(app.files.map((path) => [path, porthole.read(path) ?? ""]));
  for (const [path, text] of Object.entries(originals)) {
    const mark = (line: string, index: number) =>
      line.replace(START_TAG, `<$1 data-truth="${path}:${index + 1}"`);
    porthole.write({ [path]: text.split("\n").map(mark).join("\n") });
  }
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const all = await withServer(app, porthole.project, async (url) => {
    await page.goto(url, { timeout: 180_000 });
    await page.locator("h1").waitFor();
    return page.locator("body [data-truth]:visible:not(svg *)").evaluateAll((elements) => {
      const selectorOf = (element: Element): string => {
        const parent = element.parentElement;
        if (!parent || element === document.body) return "body";
        const alike = [...parent.children].filter(({ tagName }) => tagName === element.tagName);
        const step = `${element.localName}:nth-of-type(${alike.indexOf(element) + 1})`;
        return `${selectorOf(parent)} > ${step}`;
      };
      return elements.map((element) => {
        const [path = "", line] = element.getAttribute("data-truth")?.split(":") ?? [];
        return { selector: selectorOf(element), path, line: Number(line) };
      });
    });
  });
  await page.close();
  porthole.write(originals);
  expect(all.length).toBeGreaterThanOrEqual(PICKS);
  const isSampled = (index: number) => (index * PICKS) % all.length < PICKS;
  return all.filter((_, index) => isSampled(index));
}

/** Makes the scripted model use the browser tool, and gives the result. */
function useBrowser(model: ScriptedModel, args: object): Promise<string> {
  const asked = model.requests.length;
  model.reply(call("browser", args));
  return expect
    .poll(() => model.requests.length, { intervals: [50] })
    .toBeGreaterThan(asked)
    .then(() => model.messages().findLast((text) => !text.includes("[image]")) ?? "");
}

/** A rule's place is right if its selector, less what scopes it, begins on that line. */
function misplacedRules(told: string, porthole: Porthole): { placed: number; wrong: string[] } {
  const rules = [...told.matchAll(/^ {2}(?:\(inherited\) )?(?!--)([^,{]+).* at (\S+):(\d+)$/gm)];
  const bare = (text: string) => text.replace(/\[data-v-\w+\]|\.svelte-\w+|[\s&"']/g, "");
  const wrong = rules.filter(([, selector = "", path = "", line]) => {
    const written = porthole.read(path)?.split("\n")[Number(line) - 1] ?? "";
    return !bare(written).startsWith(bare(selector));
  });
  return { placed: rules.length, wrong: wrong.map(([rule]) => rule) };
}

async function score(title: string, truths: Truth[], model: ScriptedModel, porthole: Porthole) {
  const tally = { right: 0, "no line": 0, wrong: 0, "rules placed": 0, "rules misplaced": 0 };
  for (const { selector, path, line } of truths) {
    const told = await useBrowser(model, { action: "pick", selector });
    const source = /^Source: (.*)$/m.exec(told)?.[1] ?? told;
    const isModest = source === "unknown" || source.startsWith("not certain");
    const outcome = source === `${path}:${line}` ? "right" : isModest ? "no line" : "wrong";
    const rules = misplacedRules(told, porthole);
    tally[outcome]++;
    tally["rules placed"] += rules.placed;
    tally["rules misplaced"] += rules.wrong.length;
    if (outcome !== "right") console.log(`  ${path}:${line} was given as ${source}`);
    for (const rule of rules.wrong) console.log(`  misplaced: ${rule}`);
  }
  console.log(title, JSON.stringify(tally));
  expect.soft(tally).toMatchObject({ wrong: 0, "rules misplaced": 0 });
  return tally.right;
}

for (const app of APPS) {
  test(app.name, async ({ browser, page, model, porthole, openWindow }) => {
    app.make(porthole.project);
    const truths = await findTruths(app, porthole, browser);
    await openWindow();
    await page.getByRole("tab", { name: "Plan" }).click();
    await send(page, "Pick the elements");
    await expect.poll(() => model.requests.length).toBe(1);

    await withServer(app, porthole.project, async (url) => {
      await useBrowser(model, { action: "open", url });
      await useBrowser(model, { action: "wait", text: "started" });
      const right = await score(`${app.name}, as loaded:`, truths, model, porthole);
      expect.soft(right).toBeGreaterThanOrEqual(0.95 * PICKS);

      for (const path of app.files) {
        const edit = (text: string) => text.replace(/(?<=[gG]et )started/, "brewing");
        rewrite(join(porthole.project, path), (text) => "\n".repeat(ADDED_LINES) + edit(text));
      }
      await useBrowser(model, { action: "wait", text: "brewing" });
      const moved = truths.map((truth) => ({ ...truth, line: truth.line + ADDED_LINES }));
      await score(`${app.name}, after an edit:`, moved, model, porthole);
    });
  });
}
