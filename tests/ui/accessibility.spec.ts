// Proofs, plans, loops, routines, channels, voice and the desktop's banner take long to set up, so
// axe looks at them in their own tests.

import type { Page } from "@playwright/test";
import {
  expectAccessible,
  expectAccessibleDialog,
  expectAccessibleMenus,
  expectAccessibleTabs,
} from "./support/accessible.ts";
import { scriptCards, SLOW, test } from "./support/board.ts";
import {
  button,
  call,
  composer,
  expect,
  runCommand,
  send,
  transcript,
} from "./support/fixtures.ts";

const MARKDOWN = `## A heading

A [link](https://example.com), \`code\` and **more**.

> A quote

| Tea | Price |
|---|---:|
| Sencha | 7 |

\`\`\`ts
const total = add(7, "tea"); // Sums.
\`\`\``;

const SITE = {
  "index.html": `<title>Menu</title>
<p><button id="order" onclick="fetch('/orders'); kettle()">Order</button>
<p><button id="ask" onclick="prompt('Which name?')">Name it</button>
<p><select id="tea"><option>Sencha<option>Assam</select>
<p><input id="photo" type="file">`,
};

async function choose(page: Page, menu: string | RegExp, item: string | RegExp) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("the chat, its menus and its dialogs", async ({ page, model, openWindow }) => {
  model.reply(
    {
      reasoning: "A plan first.",
      text: MARKDOWN,
      ...call("todowrite", { todos: [{ content: "Fix it" }] }),
    },
    call("write", { filePath: "total.ts", content: '// Sums.\nconst total = add(7, "tea");\n' }),
    call("read", { filePath: "missing.ts" }),
    call("bash", { command: "echo brewing", network: true, background: true }),
    call("question", { questions: [{ question: "How long?", options: ["Three", "Five"] }] }),
    { error: { status: 401, message: "Incorrect API key" } },
  );
  await openWindow();
  await expectAccessible(page, "a new chat");
  await send(page, "Fix the total");
  await expect(button(page, "Allow once")).toBeVisible();
  await expectAccessible(page, "an approval");
  await runCommand(page, "inbox");
  await expectAccessibleDialog(page, "Allow once");
  await button(page, "Allow once").click();
  await expect(transcript(page)).toContainText("How long?");
  await expectAccessible(page, "a question");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped after");
  await send(page, "Go on");
  await expect(button(page, "Try again")).toBeVisible();
  await composer(page).fill("See @tot");
  await expect(page.getByRole("option")).toBeVisible();
  await expectAccessible(page, "a failure, and suggestions");
  await page.keyboard.press("Enter");

  await expectAccessibleTabs(page, "The work");
  await expectAccessibleMenus(page.locator("body"));
  await runCommand(page, "show changes");
  await button(page, "Comment on line 1").click();
  await expectAccessible(page, "a comment", ".work");
  await button(page, "Revert total.ts").click();
  await expectAccessibleDialog(page, "Revert this file?");

  await page.keyboard.press("ControlOrMeta+K");
  await expectAccessibleDialog(page, "New chat");
  for (const [command, words] of [
    ["keyboard shortcuts", "Stop the agent"],
    ["rename", "Rename the chat"],
    ["delete", "Delete"],
    ["open a folder", "Open a folder"],
  ] as const) {
    await runCommand(page, command);
    await expectAccessibleDialog(page, words);
  }
  await runCommand(page, "undo the last");
  await expect(button(page, "Redo")).toBeVisible();
  await expectAccessible(page, "an undo", ".chat");
});

test("the settings, the empty views and the first run", async ({ page, porthole, openWindow }) => {
  porthole.write({ "porthole.json": '{ "approval": "auto-all" }' });
  await openWindow();
  await expectAccessible(page, "settings that wait for trust", ".chat");
  await runCommand(page, "settings: models");
  await expectAccessible(page, "the settings", "dialog[open]");
  await expectAccessibleTabs(page, "Settings");
  await page.keyboard.press("Escape");
  for (const view of ["Board", "Proofs", "Channels", "Routines"]) {
    await button(page, view).click();
    await expect(page.locator("main .empty-state")).toBeVisible();
    await expectAccessible(page, `${view}, empty`, "main");
  }

  await porthole.request("project.close", { path: porthole.project });
  await page.reload();
  await expect(button(page, "Test and connect")).toBeVisible();
  await expectAccessible(page, "the first run");
  await porthole.stop();
  await expect(page.getByText("Porthole is not responding")).toBeVisible();
  await expectAccessible(page, "a lost connection");
});

test("the browser panel", async ({ page, panel, porthole, serve, openWindow }) => {
  const inPanel = (screen: string) => expectAccessible(page, screen, ".work");
  porthole.write(SITE);
  await openWindow();
  await panel.open(await serve(SITE), "Menu");
  await panel.click("#tea");
  await expect(page.getByRole("listbox", { name: "The page's choices" })).toBeVisible();
  await inPanel("a page's list");
  await page.keyboard.press("Escape");
  for (const [selector, answer] of [
    ["#ask", "OK"],
    ["#photo", "Choose…"],
  ] as const) {
    await panel.click(selector);
    await expect(panel.button(answer)).toBeVisible();
    await inPanel("a page's dialog");
    await panel.button("Cancel").click();
  }
  await panel.click("#order");
  await panel.button("Pick").click();
  await panel.hover("#order");
  await expect(panel.root.getByRole("status")).toContainText("index.html:2");
  await inPanel("picking");
  await page.keyboard.press("Enter");
  await button(page, /^index\.html:2/).click();
  await expectAccessibleDialog(page, "kettle()");

  await panel.button(/^Console/).click();
  await expect(panel.root).toContainText("kettle is not defined");
  await inPanel("the console");
  await panel.button(/^Network/).click();
  await inPanel("the network");
  await panel.button(/404.*orders/).click();
  await expectAccessibleDialog(page, "content-type");
  await expectAccessibleMenus(panel.root);
});

test("the board", async ({ page, board, model, porthole, openWindow }) => {
  porthole.write({ "menu.txt": "sencha\n" });
  porthole.commitProject();
  scriptCards(model, { "Add Assam": [call("write", { filePath: "assam.txt", content: "7\n" })] });
  await openWindow();
  const card = await board.add({ title: "Add Assam", body: MARKDOWN });
  await porthole.request("card.run", { card: card.id });
  await board.show();
  await expect(button(page, "Board 1 to review")).toBeVisible(SLOW);
  await board.open("Add Assam");
  await expectAccessible(page, "a card in review");
  await expectAccessibleTabs(page, "The card");
  await expectAccessibleMenus(page.locator("main"));
  for (const question of ["Discard", "Delete", "pull request"]) {
    await choose(page, "Actions for the card", question);
    await expectAccessibleDialog(page, "Cancel");
  }
  await runCommand(page, "columns and lanes");
  await expectAccessibleDialog(page, "Board settings");
  await runCommand(page, "new board");
  await expectAccessibleDialog(page, "New board");
  await runCommand(page, "rehearse");
  await expect(board.side.locator(".spinner")).toHaveCount(0, SLOW);
  await expectAccessible(page, "a rehearsal", "main");
});
