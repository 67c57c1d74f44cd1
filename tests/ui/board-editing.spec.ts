import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/board.ts";
import { button, expect, runCommand, showTab } from "./support/fixtures.ts";

test("cards are ordered by pointer and by keys, and a refused move goes back", async ({
  page,
  board,
  openWindow,
}) => {
  await openWindow();
  await board.show();
  await expect(page.getByText("No cards yet")).toBeVisible();
  for (const title of ["Assam", "Bancha", "Chai"]) await board.add({ title });

  await board.drag("Chai", board.card("Assam"));
  await expect(board.titles("Backlog")).toHaveText(["Chai", "Assam", "Bancha"]);
  await expect(board.side).toBeHidden();

  await board.carry("Chai", board.column("Running"));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await board.drag("Chai", board.column("Done"));
  await expect(page.getByRole("alert")).toContainText("done only once it is merged");
  await expect(board.titles("Backlog")).toHaveText(["Chai", "Assam", "Bancha"]);

  await button(page, "Chai").focus();
  await page.keyboard.press("ArrowDown");
  await expect(button(page, "Assam")).toBeFocused();
  await page.keyboard.press("Shift+ArrowDown");
  await expect(board.titles("Backlog")).toHaveText(["Chai", "Bancha", "Assam"]);
  await expect(button(page, "Assam")).toBeFocused();
  await page.keyboard.press("Delete");
  await button(page, "Delete").click();
  await expect(board.card("Assam")).toBeHidden();

  await page.reload();
  await expect(board.titles("Backlog")).toHaveText(["Chai", "Bancha"]);
  await page.keyboard.press("/");
  await page.keyboard.type("BANCH");
  await expect(board.titles("Backlog")).toHaveText(["Bancha"]);
  await page.keyboard.type("x");
  await expect(page.getByText("No card matches “BANCHx”")).toBeVisible();
});

test("the editor saves every field, and keeps what was typed through a refusal and a restart", async ({
  page,
  board,
  panel,
  serve,
  porthole,
  openWindow,
}) => {
  porthole.write({ "package.json": JSON.stringify({ scripts: { check: "true" } }) });
  const url = await serve({ "index.html": "<title>Shop</title><h1>Prices</h1>" });
  await openWindow();
  await board.add({ title: "Gift wrap" });
  await runCommand(page, "new card");
  const typed = {
    Title: "<b>Coupons</b>",
    "What to do": "Take **one** code",
    Labels: "checkout, Bug,",
    "Depends on": "first",
    "Max steps": "30",
    "Max cost in dollars": "0.5",
    "May edit only": "src/cart\n\n",
    "Reads first": "README.md",
    "Never edits": "src/money.ts",
  };
  for (const [label, text] of Object.entries(typed)) await board.side.getByLabel(label).fill(text);
  await board.side.getByLabel("Agent").selectOption("plan");
  await board.button("Use npm run check").click();
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 40 } });
  const picture = { name: "sketch.png", mimeType: "image/png", buffer };
  await board.side.locator("[type=file]").setInputFiles(picture);
  await expect(board.button("Remove the picture")).toBeVisible();
  await expectAccessible(page, "the card editor");

  await board.button("Pick in the page").click();
  await panel.open(url, "Shop");
  await panel.button("Pick").click();
  await panel.click("h1");
  await expect(board.button(/^Remove heading/)).toBeVisible();
  await board.button("Add the card").click();
  await expect(board.side).toContainText("“first” is not a card’s number");

  await page.reload();
  await button(page, "New card").click();
  await board.side.getByLabel("Depends on").fill("#1");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(board.card("<b>Coupons</b>")).toContainText("after #1");
  const { cards } = await porthole.request("board.list", { project: porthole.project });
  expect(cards[1]).toMatchObject({
    body: "Take **one** code",
    labels: ["checkout", "Bug"],
    attachments: [{ type: "image" }, { type: "pick" }],
    choices: { agent: "plan", gate: "npm run check", maxSteps: 30, maxCost: 0.5 },
    scope: { files: ["src/cart"], context: ["README.md"], readOnly: ["src/money.ts"] },
  });

  await runCommand(page, "gift wrap");
  await showTab(page, "Comments");
  await board.side.getByLabel("A comment").fill("Use brown paper");
  await board.button("Add the comment").click();
  await expect(board.side.getByRole("listitem")).toContainText("Use brown paper");
  await board.button("Edit").click();
  await board.side.getByLabel("Depends on").fill("2");
  await board.button("Save").click();
  await expect(board.side.getByRole("alert")).toContainText(/Not saved.*#2/);
});

test("columns, lanes and boards are added, renamed and deleted, and no card is lost", async ({
  page,
  board,
  openWindow,
}) => {
  await openWindow();
  await board.add({ title: "Assam" });
  await runCommand(page, "columns and lanes");
  const dialog = page.getByRole("dialog");
  async function enter(label: string, text: string) {
    await dialog.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
    await expect(dialog.getByLabel(`Name of ${text}`)).toBeVisible();
  }
  await enter("A new column", "Ideas");
  await enter("Name of Backlog", "To do");
  await enter("A new lane", "Urgent");
  await button(page, "Move Ideas earlier").click();
  const headings = page.locator(".column-heading h2");
  await expect(headings).toHaveText(["Ideas", "To do", "Running", "Review", "Done"]);
  await button(page, "Delete Review").click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await button(page, "Done").click();

  await board.drag("Assam", board.column("Ideas, Urgent"));
  await expect(board.titles("Ideas, Urgent")).toHaveText(["Assam"]);
  await runCommand(page, "columns and lanes");
  await button(page, "Delete Ideas").click();
  await button(page, "Delete Urgent").click();
  await button(page, "Done").click();
  await expect(board.titles("To do")).toHaveText(["Assam"]);

  await runCommand(page, "new board");
  await dialog.getByLabel("The board’s name").fill("Spring");
  await page.keyboard.press("Enter");
  await expect(button(page, "Board: Spring")).toBeVisible();
  await expect(page.getByText("No cards yet")).toBeVisible();
  await runCommand(page, "assam");
  await expect(board.titles("To do")).toHaveText(["Assam"]);
});

test.describe("a long column", () => {
  test.beforeEach(async ({ board, openWindow }) => {
    await openWindow();
    for (let number = 1; number <= 60; number++) await board.add({ title: `Tea ${number}` });
    await board.show();
  });

  test("holds only the cards in sight, and the keys reach those beyond", async ({
    page,
    board,
  }) => {
    await button(page, "Tea 1").focus();
    expect(await board.titles("Backlog").count()).toBeLessThan(30);
    for (let step = 0; step < 40; step++) await page.keyboard.press("ArrowDown");
    await expect(button(page, "Tea 41")).toBeFocused();
    await expect(button(page, "Tea 41")).toBeInViewport();
  });

  test("counts every key that comes faster than frames, on a card out of sight", async ({
    page,
  }) => {
    await button(page, "Tea 1").click({ trial: true });
    await button(page, "Tea 1").focus();
    await page.mouse.wheel(0, 4000);
    await expect(button(page, "Tea 2")).toHaveCount(0);

    await page.evaluate(async () => {
      for (let step = 0; step < 3; step++) {
        const key = new KeyboardEvent("keydown", { key: "ArrowDown", bubbles: true });
        document.activeElement?.dispatchEvent(key);
        // React draws in between, and no frame passes.
        await Promise.resolve();
      }
    });
    await expect(button(page, "Tea 4")).toBeFocused();
  });
});
