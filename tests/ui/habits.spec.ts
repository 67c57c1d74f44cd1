import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { button, call, expect, runCommand, runTurn, showTab, test } from "./support/fixtures.ts";

test("a changed file opens in the editor at its line, and the editor gets no key", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const file = "-a b; touch split.txt";
  porthole.write({ [file]: "one\ntwo\nthree\n", "porthole.json": '{ "editor": "false" }' });
  const edit = { filePath: file, oldString: "three", newString: "four" };
  model.reply(call("read", { filePath: file }), call("edit", edit), { text: "Changed." });
  porthole.configure({ editor: "no-such-editor" });
  await openWindow({ OPENAI_API_KEY: "a-key-of-the-person" });
  await runTurn(page, "Change it", "Changed.");
  await showTab(page, "Changes");
  await button(page, `Open ${file} in your editor`).click();
  await expect(page.getByText("The editor no-such-editor does not start")).toBeVisible();

  const note = `echo "$1|$2|$OPENAI_API_KEY" > "$0"`;
  porthole.configure({ editor: `sh -c '${note}' '${porthole.project}/opened' {file} {line}` });
  await button(page, `Open ${file} in your editor`).click();
  await expect.poll(() => porthole.read("opened")).toBe(`${porthole.project}/${file}|3|\n`);
  await page.keyboard.press("ControlOrMeta+Shift+A");
  await expect.poll(() => porthole.read("opened")).toBe(`${porthole.project}|1|\n`);
});

test("the sheet of shortcuts has every key that the palette shows", async ({
  page,
  openWindow,
}) => {
  await openWindow();
  await page.keyboard.press("ControlOrMeta+K");
  const keys = page.getByRole("dialog").locator("kbd");
  await expect(keys.first()).toBeVisible();
  const inPalette = await keys.allTextContents();
  await page.keyboard.press("Escape");
  await page.keyboard.press("ControlOrMeta+/");
  await expect(page.getByRole("heading", { name: "Keyboard shortcuts" })).toBeVisible();
  expect(await keys.allTextContents()).toEqual(expect.arrayContaining(inPalette));
});

test("the disk's page shows what is kept, and frees it after a question", async ({
  page,
  porthole,
  openWindow,
}) => {
  const downloads = join(porthole.home, "data/downloads");
  mkdirSync(downloads, { recursive: true });
  writeFileSync(join(downloads, "menu.pdf"), crypto.getRandomValues(new Uint8Array(65_536)));
  await openWindow();
  await runCommand(page, "disk use");
  await button(page, /^Free 6\d\.\d kB: Downloads/).click();
  await expectAccessible(page, "a clean-up", "dialog[open]");
  await page.keyboard.press("Escape");
  expect(existsSync(join(downloads, "menu.pdf"))).toBe(true);

  await button(page, /^Free .* Downloads/).click();
  await button(page, "Delete").click();
  await expect(page.getByRole("listitem").filter({ hasText: "Downloads" })).toContainText("0 B");
  expect(existsSync(join(downloads, "menu.pdf"))).toBe(false);
});
