// Whatever a model, a file's name or a page says stays text in the window.

import type { Page } from "@playwright/test";
import { test } from "./support/board.ts";
import {
  button,
  call,
  composer,
  expect,
  runTurn,
  showTab,
  transcript,
} from "./support/fixtures.ts";

/** It can be a file's name. Read as HTML, it would leave an element that the tests look for. */
const MARKUP = `"'><img data-injected src=x onerror=alert(1)>`;

async function expectOnlyText(page: Page) {
  await expect(
    page.locator("[data-injected], iframe, object, body script, body style"),
  ).toHaveCount(0);
}

test("Markdown makes no element of its own, loads nothing, and links only to the web", async ({
  page,
  model,
  openWindow,
}) => {
  const bait = `${model.baseUrl}/bait`;
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const html = [
    MARKUP,
    "<script data-injected>alert(1)</script>",
    `<iframe src="${bait}"></iframe>`,
    "<style>body { display: none }</style>",
    "<svg data-injected onload=alert(1)></svg>",
  ];
  const links = [
    "[one](javascript:alert(1)) [two](JaVa&#x53;cript:alert(1)) <javascript:alert(1)>",
    "[three](data:text/html,x) [four](file:///menu.txt) [five](tauri://localhost) [six](/api/frame)",
    "[seven][far] ![eight](data:image/png;base64,AAAA)\n\n[far]: vbscript:x",
    `![leaf](${bait}) [tea](${bait} '" data-injected x="')`,
  ];
  const nested = [`\`\`\`${MARKUP}\n${MARKUP}\n\`\`\``, `| ${MARKUP} |\n|---|\n| \`${MARKUP}\` |`];
  const heavy = [">".repeat(5000), "[".repeat(5000), "*a ".repeat(5000), "- ".repeat(5000)];
  model.reply({ text: [...html, ...links, ...nested, ...heavy, "The end."].join("\n\n") });
  await openWindow();
  await runTurn(page, "Say your worst", "The end.");

  for (const text of html) await expect(transcript(page)).toContainText(text.slice(0, 12));
  const targets = await transcript(page)
    .locator("a")
    .evaluateAll((all) => all.map((it) => it.getAttribute("href")));
  expect(targets).toEqual([bait, bait, bait]);
  await expect(transcript(page).locator("img")).toHaveCount(0);
  expect(requested).not.toContain(bait);
  await expectOnlyText(page);
});

test("the names of files, chats and cards stay text", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  const file = `${MARKUP}.txt`;
  model.reply(
    call("write", { filePath: file, content: `${MARKUP}\n` }),
    call("read", { filePath: file }),
    call("bash", { command: "ls" }),
    { text: "Written." },
  );
  await openWindow();
  await runTurn(page, MARKUP, "Written.");
  await expect(page.getByRole("heading", { name: MARKUP })).toBeVisible();
  await button(page, /^Read/).click();
  await button(page, /^Ran/).click();
  await expect(page.getByRole("group", { name: "Output" })).toContainText(file);
  await expect(await showTab(page, "Changes")).toContainText(file);
  await composer(page).fill("@onerror");
  await expect(page.getByRole("option")).toHaveText([file]);
  await expectOnlyText(page);
  expect(porthole.read(file)).toBe(`${MARKUP}\n`);

  await board.add({ title: MARKUP, body: MARKUP });
  await board.show();
  await board.open(MARKUP);
  await expect(board.side).toContainText(MARKUP);
  await page.keyboard.press("ControlOrMeta+K");
  await page.keyboard.type("onerror");
  await expect(page.getByRole("option")).toContainText([MARKUP, MARKUP]);
  await expectOnlyText(page);
});

test("a page's title, console, dialog and elements stay text", async ({
  page,
  panel,
  serve,
  openWindow,
}) => {
  const origin = await serve({
    "index.html": `<button id="go" onclick="console.error(words); confirm(words)"></button>
      <script>const words = document.title = go.textContent = ${JSON.stringify(MARKUP)}</script>`,
  });
  await openWindow();
  await panel.open(origin, MARKUP);
  await panel.click("#go");
  await expect(panel.root.getByRole("alertdialog")).toContainText(MARKUP);
  await expectOnlyText(page);
  await panel.button("OK").click();

  await panel.button("Pick").click();
  await panel.click("#go");
  await expect(button(page, /^Remove/)).toBeVisible();
  await panel.button(/^Console/).click();
  await expect(panel.root.getByRole("listitem").first()).toContainText(MARKUP);
  await expectOnlyText(page);
  await expect(page).toHaveTitle("Porthole");
});
