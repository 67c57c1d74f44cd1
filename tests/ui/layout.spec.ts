import {
  button,
  composer,
  expect,
  runCommand,
  runTurn,
  test,
  transcript,
} from "./support/fixtures.ts";

test("dividers drag and are remembered, and all fits in 900 px", async ({ page, openWindow }) => {
  await openWindow();
  const chatWidth = async () =>
    (await page.getByRole("region", { name: "Chat" }).boundingBox())?.width;
  await page.getByRole("separator", { name: "Width of the chat" }).hover();
  await page.mouse.down();
  await page.mouse.move(1025, 400, { steps: 3 });
  await page.mouse.up();
  expect(await chatWidth()).toBeCloseTo(800, 0);
  await page.reload();
  expect(await chatWidth()).toBeCloseTo(800, 0);

  await page.setViewportSize({ width: 900, height: 600 });
  for (const name of ["Settings", "Send", "Widen over the chat"]) {
    await expect(button(page, name)).toBeInViewport({ ratio: 1 });
  }
  await expect(page.getByRole("tab", { name: "Files" })).toBeInViewport({ ratio: 1 });
});

test("chats are found, renamed and deleted from the keyboard", async ({
  page,
  model,
  openWindow,
}) => {
  model.reply({ text: "First answer." }, { text: "Second answer." });
  await openWindow();
  await runTurn(page, "About the cart", "First answer.");
  await page.keyboard.press("ControlOrMeta+Shift+O");
  await expect(composer(page)).toBeFocused();
  await runTurn(page, "About the menu", "Second answer.");

  await runCommand(page, "cart");
  await expect(transcript(page)).toContainText("First answer.");
  await runCommand(page, "rename");
  await expect(page.getByLabel("Title")).toBeFocused();
  await page.keyboard.type("Totals");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("heading", { name: "Totals" })).toBeVisible();

  await runCommand(page, "delete");
  await button(page, "Delete").press("Enter");
  await expect(page.getByRole("heading", { name: "New chat" })).toBeVisible();
  await expect(page.getByRole("list", { name: "Today" }).getByRole("listitem")).toHaveText([
    /About the menu/,
  ]);
});
