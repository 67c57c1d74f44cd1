// Keys and double clicks on the board do what was meant, and no more.

import { mkdirSync } from "node:fs";
import { scriptCards, SLOW, test } from "./support/board.ts";
import { button, call, expect, runCommand, showTab } from "./support/fixtures.ts";

test("a double click opens a question without answering it, and deletes one row", async ({
  page,
  porthole,
  openWindow,
}) => {
  await openWindow();
  const { project } = porthole;
  await porthole.request("board.list", { project });
  const { id } = await porthole.request("board.add", { project, name: "Spring" });
  for (const name of ["Green", "Black", "White"]) {
    const edit = { type: "add_lane", name, before: null } as const;
    await porthole.request("board.edit", { board: id, edit });
  }
  // The window learns of the new board a moment after the request.
  const search = page.getByRole("combobox", { name: "Search chats and commands" });
  await expect(async () => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("ControlOrMeta+K");
    await search.fill("spring");
    await page.getByRole("option", { name: /Spring/ }).click({ timeout: 2000 });
  }).toPass();
  await expect(search).toBeHidden();
  await runCommand(page, "columns and lanes");

  // A user's second click comes after the window has changed, on whatever lies there now.
  async function secondClickOn(name: string) {
    await button(page, name).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  await button(page, "Delete Green").click();
  await expect(button(page, "Delete Green")).toBeHidden();
  await secondClickOn("Delete Black");

  const question = page.getByRole("dialog", { name: "Delete this board?" });
  await button(page, "Delete the board…").dblclick();
  await secondClickOn("Delete");
  await expect(question).toBeVisible();
  await expect(button(page, "Cancel")).toBeFocused();
  const { boards } = await porthole.request("board.list", { project });
  expect(boards[1]?.lanes.map(({ name }) => name)).toEqual(["Black", "White"]);

  await button(page, "Delete").click();
  await expect(question).toBeHidden();
  await expect(button(page, "Board: Spring")).toBeHidden();
});

test("another project's board has no filter and no open editor", async ({
  page,
  board,
  porthole,
  openWindow,
}) => {
  const other = `${porthole.project}-other`;
  mkdirSync(other);
  await openWindow();
  await porthole.request("card.add", { project: other, fields: { title: "Bancha" } });
  await board.show();
  await page.getByLabel("Search the cards").fill("assam");
  await button(page, "New card").click();

  await runCommand(page, "open a folder");
  await page.getByLabel("Path").fill(other);
  await button(page, "Open").click();
  await expect(board.titles("Backlog")).toHaveText(["Bancha"]);
  await expect(page.getByLabel("Search the cards")).toHaveValue("");
  await expect(board.side).toBeHidden();
});

test.describe("a card that ran by itself", () => {
  const TITLE = "List the teas";

  test.beforeEach(async ({ page, board, model, porthole, openWindow }) => {
    porthole.write({ "README.md": "Tea\n" });
    porthole.commitProject();
    porthole.git("switch", "--quiet", "--create", "spring");
    scriptCards(model, { [TITLE]: [call("write", { filePath: "teas.txt", content: "Asam\n" })] });
    await openWindow();
    const { id } = await board.add({ title: TITLE });
    await board.show();
    await button(page, TITLE).focus();
    await porthole.request("card.run", { card: id });
    await expect(board.titles("Review")).toHaveText([TITLE], SLOW);
  });

  test("keeps the focus, and goes back past Running without a run", async ({
    page,
    board,
    model,
    porthole,
  }) => {
    await expect(button(page, TITLE)).toBeFocused();
    const requests = model.requests.length;
    await page.keyboard.press("Shift+ArrowLeft");
    const listing = () => porthole.request("board.list", { project: porthole.project });
    await expect.poll(async () => (await listing()).cards[0]?.role).toBe("backlog");
    await expect(board.titles("Backlog")).toHaveText([TITLE]);
    await expect(button(page, TITLE)).toBeFocused();
    expect(model.requests).toHaveLength(requests);
  });

  test("shows its target branch, whichever is checked out", async ({ page, board, porthole }) => {
    porthole.git("switch", "--quiet", "main");
    await page.reload();
    await expect(board.card(TITLE).getByTitle("Target branch")).toHaveText("spring");
  });

  test("stays open when Escape closes a line comment", async ({ page, board }) => {
    await board.open(TITLE);
    await showTab(page, "Changes");
    const field = board.side.getByPlaceholder("What should change here?");
    await board.button("Comment on line 1").click();
    await field.press("Escape");
    await expect(field).toBeHidden();
    await expect(board.button("Comment on line 1")).toBeFocused();

    await page.keyboard.press("Enter");
    await field.fill("It is Assam");
    await field.press("Escape");
    await expect(field).toBeHidden();
    await expect(board.button("It is Assam")).toBeFocused();
    await expect(board.button("Ask for changes (1)")).toBeVisible();

    await page.keyboard.press("Escape");
    await expect(board.side).toBeHidden();
  });
});
