import type { Page } from "@playwright/test";
import {
  button,
  call,
  composer,
  expect,
  runTurn,
  showTab,
  test,
  transcript,
} from "./support/fixtures.ts";

const MENU = "sencha\noolong\nrooibos\nchai\nmate\n";
const EDITED = MENU.replace("sencha", "matcha");

// Two turns: the first edits a file, and the second's command makes another.
test.beforeEach(async ({ page, model, porthole, openWindow }) => {
  porthole.configure({ approval: "auto-all" });
  porthole.write({ "menu.txt": MENU });
  model.reply(
    call("read", { filePath: "menu.txt" }),
    call("edit", { filePath: "menu.txt", oldString: "sencha", newString: "matcha" }),
    { text: "Renamed." },
    call("bash", { command: "echo 7 > prices.txt" }),
    { text: "Priced." },
  );
  await openWindow();
  await runTurn(page, "Rename the tea", "Renamed.");
  await runTurn(page, "Add prices", "Priced.");
});

async function undoFirstTurn(page: Page, scope: string) {
  await button(page, "Undo from here").first().click();
  await page.getByRole("menuitem", { name: scope }).click();
  await expect(button(page, "Redo")).toBeVisible();
}

test("any turn is undone in the files, the conversation or both, and redone", async ({
  page,
  porthole,
}) => {
  const files = () => [porthole.read("menu.txt"), porthole.read("prices.txt")];
  const scopes = [
    {
      scope: "Files and conversation",
      left: [MENU, undefined],
      replies: 0,
      draft: "Rename the tea",
    },
    { scope: "Files only", left: [MENU, undefined], replies: 1, draft: "" },
    { scope: "Conversation only", left: [EDITED, "7\n"], replies: 0, draft: "Rename the tea" },
  ];
  for (const { scope, left, replies, draft } of scopes) {
    await undoFirstTurn(page, scope);
    expect(files(), scope).toEqual(left);
    await expect(page.getByText("Priced.")).toHaveCount(replies);
    await expect(composer(page)).toHaveValue(draft);

    await button(page, "Redo").click();
    await expect(button(page, "Redo")).toBeHidden();
    await expect(page.getByText("Priced.")).toBeVisible();
    await expect(composer(page)).toHaveValue("");
    expect(files(), scope).toEqual([EDITED, "7\n"]);
  }
});

test("a redo takes the prompt out of the composer, though its event comes late", async ({
  page,
}) => {
  let held: Promise<unknown> = Promise.resolve();
  await page.routeWebSocket(/api\/subscribe/, (socket) => {
    socket.connectToServer().onMessage((message) => void held.then(() => socket.send(message)));
  });
  await page.reload();
  await undoFirstTurn(page, "Conversation only");
  await expect(composer(page)).toHaveValue("Rename the tea");

  const reply = page.waitForResponse((it) => /changes\.redo/.test(it.request().postData() ?? ""));
  held = reply.then(() => page.waitForTimeout(200));
  await button(page, "Redo").click();
  await expect(page.getByText("Priced.")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
});

test("an undo names the file that it left for the user's own edit", async ({ page, porthole }) => {
  const own = MENU.replace("sencha", "gyokuro");
  porthole.write({ "menu.txt": own });
  await undoFirstTurn(page, "Files only");
  await expect(transcript(page)).toContainText(/Skipped files\s*menu\.txt/);
  expect([porthole.read("menu.txt"), porthole.read("prices.txt")]).toEqual([own, undefined]);
});

test("Changes sends line comments as one prompt, and reverts one file", async ({
  page,
  model,
  porthole,
}) => {
  const changes = await showTab(page, "Changes");
  await expect(changes).toContainText("2 files changed");
  for (const [file, words] of [
    ["prices.txt", "Too cheap"],
    ["menu.txt", "Capitalise it"],
  ] as const) {
    await changes
      .getByRole("group", { name: file })
      .getByRole("button", { name: "Comment on line 1" })
      .click();
    await page.keyboard.type(words);
  }

  await page.reload();
  model.reply({ text: "Noted." });
  await button(page, "Send 2 comments").click();
  await expect(transcript(page)).toContainText("Noted.");
  expect(model.messages().at(-1)).toContain(
    "menu.txt:1\n> matcha\nCapitalise it\n\nprices.txt:1\n> 7\nToo cheap",
  );
  await expect(changes.getByRole("textbox")).toHaveCount(0);

  await button(page, "Revert menu.txt").click();
  await button(page, "Revert").click();
  await expect(changes).toContainText("1 file changed");
  expect([porthole.read("menu.txt"), porthole.read("prices.txt")]).toEqual([MENU, "7\n"]);
});

test("an undo keeps what is typed, and its files are restored after a later turn", async ({
  page,
  model,
  porthole,
}) => {
  await composer(page).fill("And cups");
  await undoFirstTurn(page, "Files and conversation");
  await expect(composer(page)).toHaveValue("Rename the tea\n\nAnd cups");
  await button(page, "Redo").click();
  await expect(composer(page)).toHaveValue("And cups");

  await undoFirstTurn(page, "Files and conversation");
  model.reply({ text: "Hello." });
  await runTurn(page, "Say hello", "Hello.");
  await showTab(page, "Changes");
  await button(page, "Restore…").click();
  await button(page, "Restore prices.txt").click();
  await expect(page.getByRole("dialog")).toContainText("Restored 1 file");
  expect([porthole.read("menu.txt"), porthole.read("prices.txt")]).toEqual([MENU, "7\n"]);
});

test("the user chooses among what changed during a command outside the sandbox", async ({
  page,
  model,
  porthole,
}) => {
  model.reply(call("bash", { command: "echo 1 > a.txt; echo 2 > b.txt", unsandboxed: true }), {
    text: "Made.",
  });
  await composer(page).fill("Make two");
  await composer(page).press("Enter");
  await page
    .getByRole("button", { name: /^Allow/ })
    .first()
    .click();
  await expect(transcript(page)).toContainText("Made.");
  await button(page, "Undo from here").last().click();
  await page.getByRole("menuitem", { name: "Files only" }).click();
  await page
    .getByRole("dialog")
    .getByRole("group", { name: "a.txt" })
    .getByRole("checkbox")
    .check();
  await button(page, "Undo, and keep 1 file").click();
  await expect(transcript(page)).toContainText(/Skipped files\s*b\.txt/);
  expect([porthole.read("a.txt"), porthole.read("b.txt")]).toEqual([undefined, "2\n"]);
});
