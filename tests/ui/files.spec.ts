import fs from "node:fs";
import { join } from "node:path";
import { expectAccessible, expectAccessibleDialog } from "./support/accessible.ts";
import { scriptCards, SLOW, test } from "./support/board.ts";
import {
  activeLine,
  BINARY,
  editor,
  filesPanel,
  goToFile,
  pdf,
  PICTURE,
  save,
  typeAt,
  utf16,
} from "./support/files.ts";
import { button, call, expect, runTurn, showTab, transcript } from "./support/fixtures.ts";
import { pod } from "./support/pod.ts";

const MENU = "sencha\noolong\nrooibos\nchai\nmate\n";
const TOTAL = '// Adds up.\nexport function total() {\n  return "seven" + 7;\n}\n';

test("a file opens by its name, its folder, its text or a link in the chat", async ({
  page,
  porthole,
  model,
  openWindow,
}) => {
  porthole.configure({ gate: "echo 'src/cart/total.ts:3:1: error: no tax'; test -e taxed" });
  porthole.write({ "src/cart/total.ts": TOTAL, "menu.txt": MENU, ".gitignore": ".env\n" });
  porthole.write({ ".env": "PORT=1\n", "a/index.ts": "", "b/index.ts": "" });
  porthole.commitProject();
  await openWindow();

  await goToFile(page, "crttot:3");
  await expect(activeLine(page)).toContainText("return");
  await expect(activeLine(page).locator("span").first()).toHaveText("return");
  await expect(filesPanel(page)).toContainText("Project folder");
  await page.keyboard.press("ControlOrMeta+F");
  await page.keyboard.type("total");
  await expect(page.locator(".cm-searchMatch")).toHaveText("total");
  await expectAccessible(page, "an open file", ".work");
  await page.keyboard.press("ControlOrMeta+P");
  await expect(page.getByRole("option").first()).toHaveText("total.ts src/cart Recent");
  await expectAccessibleDialog(page, "menu.txt");

  await button(page, "Folders and search").click();
  await button(page, "src").click();
  await expect(button(page, "cart")).toBeVisible();
  await expectAccessible(page, "the folders", ".work");
  await button(page, ".env").click();
  await expect(editor(page, ".env")).toHaveText("PORT=1");

  await page.keyboard.press("ControlOrMeta+Shift+H");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.keyboard.type('" + 7');
  await expect(filesPanel(page).getByRole("status")).toHaveText("1 line");
  await expectAccessible(page, "a search", ".work");
  await button(page, /^3 return/).click();
  await expect(activeLine(page)).toContainText("return");

  model.reply(
    call("read", { filePath: "menu.txt" }),
    call("write", { filePath: "notes.md", content: "Tax\n" }),
    { text: "Written." },
    call("write", { filePath: "taxed", content: "" }),
    {
      text: `See \`total.ts:2\`, menu.txt:4, [the end](file://${porthole.project}/menu.txt#L5), gone.ts:1 and index.ts.`,
    },
  );
  await runTurn(page, "Add tax", "the end");
  const links = transcript(page).locator(".markdown").getByRole("link");
  await expect(links).toHaveText(["total.ts:2", "menu.txt:4", "the end"]);
  for (const [index, line] of ["export function total", "chai", "mate"].entries()) {
    await links.nth(index).click();
    await expect(activeLine(page)).toContainText(line);
  }
  await transcript(page).getByRole("link", { name: "notes.md" }).click();
  await expect(editor(page, "notes.md")).toHaveText("Tax");
  await button(page, "Open menu.txt").click();
  await expect(editor(page, "menu.txt")).toBeVisible();
  await button(page, /^The gate failed/).click();
  await transcript(page).getByRole("link", { name: "src/cart/total.ts:3", exact: true }).click();
  await expect(activeLine(page)).toContainText("return");
  await expectAccessible(page, "links to files", ".chat");
});

test("a save keeps the file's encoding, line endings, mode and links", async ({ porthole }) => {
  await porthole.start();
  const { project } = porthole;
  const { id: copy } = await porthole.request("file.workingCopy", { project });
  const bytesOf = (path: string) => fs.readFileSync(join(project, path));
  async function replaceTea(path: string) {
    const file = await porthole.request("file.open", { project, copy, path });
    if (file?.content.type !== "text") throw new Error(`${path} is not editable`);
    const text = file.content.text.replace("tea", "thé");
    await porthole.request("file.save", { project, copy, path, text, version: file.version });
    return { text, format: file.content.format };
  }
  const forms: Record<string, (word: string) => Buffer> = {
    crlf: (word) => Buffer.from(`a\r\n${word}\r\nb`),
    cr: (word) => Buffer.from(`a\r${word}\r`),
    marked: (word) => Buffer.from(`\uFEFF${word}\r\n`),
    utf16le: (word) => utf16(`🍵\r\n${word}\r\n`),
    utf16be: (word) => utf16(`${word}\n`).swap16(),
    mixed: (word) => Buffer.from(`a\n${word}\r\nb\rc\r\r\nd\n`),
  };
  for (const [path, form] of Object.entries(forms)) {
    porthole.write({ [path]: form("tea") });
    const edited = await replaceTea(path);
    expect(bytesOf(path), path).toEqual(form("thé"));
    if (path === "mixed") continue;
    fs.rmSync(join(project, path));
    await porthole.request("file.save", { project, copy, path, ...edited });
    expect(bytesOf(path), `${path}, made again`).toEqual(form("thé"));
  }

  fs.writeFileSync(join(project, "run.sh"), "echo tea\n", { mode: 0o750 });
  fs.symlinkSync("run.sh", join(project, "link.sh"));
  await replaceTea("link.sh");
  expect(fs.readlinkSync(join(project, "link.sh"))).toBe("run.sh");
  expect(fs.statSync(join(project, "run.sh")).mode & 0o777).toBe(0o750);
  expect(porthole.read("run.sh")).toBe("echo thé\n");

  const latin1 = Buffer.from("caf\xe9\n", "latin1");
  porthole.write({ latin1 });
  const path = "latin1";
  const opened = await porthole.request("file.open", { project, copy, path });
  const overwrite = { project, copy, path, text: "x", version: opened?.version };
  await expect(porthole.request("file.save", overwrite)).rejects.toThrow("not UTF-8");
  expect(bytesOf(path)).toEqual(latin1);

  const config = { project, copy, path: join(porthole.home, "porthole.json") };
  await expect(porthole.request("file.open", config)).rejects.toThrow("own secrets");
  const excerpt = { path: config.path, firstLine: 1, lastLine: 1, text: "{", isUnsaved: false };
  const attaching = porthole.request("file.attachExcerpt", { project, excerpt });
  await expect(attaching).rejects.toThrow("own secrets");
});

test("the user and the agent edit one file, and neither loses a line", async ({
  page,
  porthole,
  model,
  openWindow,
}) => {
  const rename = (oldString: string, newString: string) =>
    call("edit", { filePath: "menu.txt", oldString, newString });
  porthole.write({ "menu.txt": MENU });
  await openWindow();
  await goToFile(page, "menu:3");
  await expect(activeLine(page)).toHaveText("rooibos");
  porthole.write({ "menu.txt": `first\n${MENU}last\n` });
  await expect(editor(page, "menu.txt")).toContainText("last");
  await expect(filesPanel(page).locator(".cm-activeLine")).toHaveText("rooibos");
  porthole.write({ "menu.txt": MENU });
  model.reply(call("read", { filePath: "menu.txt" }), rename("sencha", "matcha"), { text: "One." });
  await runTurn(page, "Rename one", "One.");
  await expect(editor(page, "menu.txt")).toContainText("matcha");

  await typeAt(page, "menu.txt", 5, "iced ");
  model.reply(rename("oolong", "pu-erh"), { text: "Two." });
  await runTurn(page, "Rename another", "Two.");
  await showTab(page, "Jobs");
  await porthole.stop();
  await porthole.start();
  await page.goto(porthole.url);
  await showTab(page, "Files");
  await expect(editor(page, "menu.txt")).toContainText("iced mate");
  await expect(filesPanel(page)).toContainText("has changed on disk");
  await page.keyboard.press("ControlOrMeta+S");
  await expectAccessibleDialog(page, /-pu-erh.*\+oolong/);
  expect(porthole.read("menu.txt")).not.toContain("iced");
  await button(page, "Save").click();
  await button(page, "Keep both").click();
  await expect.poll(() => porthole.read("menu.txt")).toMatch(/pu-erh[^]*iced mate/);
  await expect(editor(page, "menu.txt")).toContainText("pu-erh");

  model.reply(call("write", { filePath: "menu.txt", content: MENU }), { text: "Three." });
  await runTurn(page, "Start over", "Three.");
  expect(model.messages().at(-1)).toContain("changed since you read it");
  const [{ id: session }] = await porthole.request("session.list", { project: porthole.project });
  const [{ hunks }] = await porthole.request("changes.list", { session });
  const added = hunks.flatMap(({ lines }) => lines).filter(({ old }) => old === null);
  expect(added.map(({ text }) => text)).toEqual(["matcha", "pu-erh"]);
  await button(page, "Undo from here").first().click();
  await page.getByRole("menuitem", { name: "Files only" }).click();
  await expect.poll(() => porthole.read("menu.txt")).toBe(MENU.replace("mate", "iced mate"));

  await typeAt(page, "menu.txt", 1, "hot ");
  fs.rmSync(join(porthole.project, "menu.txt"));
  await page.keyboard.press("ControlOrMeta+S");
  await button(page, "Create it again").click();
  await expect.poll(() => porthole.read("menu.txt")).toMatch(/^hot sencha/);

  await page.keyboard.press("ControlOrMeta+Alt+N");
  const path = page.getByRole("textbox", { name: "Path" });
  await path.fill("menu.txt");
  await path.press("Enter");
  await expect(page.getByRole("alert")).toContainText("menu.txt exists");
  await expectAccessible(page, "a new file", "dialog[open]");
  await path.fill("docs/new.md");
  await path.press("Enter");
  await expect(editor(page, "docs/new.md")).toBeFocused();
  await page.keyboard.type("Hello");
  await save(page);
  expect(porthole.read("docs/new.md")).toBe("Hello");
  await page.keyboard.type("!");
  await button(page, "Close new.md").click();
  await button(page, "Discard").click();
  await goToFile(page, "docs/new.md");
  await expect(editor(page, "docs/new.md")).toHaveText("Hello");

  porthole.write({ "porthole.json": "{}" });
  await typeAt(page, "porthole.json", 1, "oops");
  await save(page);
  await expect(page.getByText("A config file has an error")).toBeVisible();
});

test("a file that cannot be edited is shown as far as it can be, and says why", async ({
  page,
  porthole,
  openWindow,
}) => {
  porthole.write({
    "dot.png": PICTURE,
    "broken.png": PICTURE.subarray(0, 40),
    "app.bin": BINARY,
    "terms.pdf": pdf(["Brew for three minutes"]),
    "old.txt": Buffer.from("caf\xe9\n", "latin1"),
    "bundle.js": "let a=1;".repeat(500_000),
    "huge.log": `${"x".repeat(99)}\n`.repeat(500_000) + "the last line\n",
  });
  await openWindow();
  const expected = {
    "dot.png": "1 × 1",
    "broken.png": "It cannot be shown",
    "app.bin": "A binary file of 8 B",
    "terms.pdf": "Brew for three minutes",
    "old.txt": "It is not UTF-8",
    "bundle.js": "longest lines are cut short",
    "huge.log": "It has 50.0 MB, so only a part is shown",
  };
  for (const [name, words] of Object.entries(expected)) {
    await goToFile(page, name);
    await expect(filesPanel(page)).toContainText(words);
    if (/dot|bin|old/.test(name)) await expectAccessible(page, name, ".work");
  }
  await typeAt(page, "huge.log", 500_001, "typed");
  await expect(activeLine(page)).toHaveText("the last line");
  await expect(page.locator(".cm-activeLineGutter")).toHaveText("500001");
});

test("a card's files are its own, here and on another machine", async ({
  page,
  porthole,
  model,
  board,
  openWindow,
}) => {
  porthole.write({ "menu.txt": MENU });
  porthole.commitProject();
  porthole.configure({ workspaces: { north: pod(porthole, "north").settings } });
  const add = (filePath: string) => [call("write", { filePath, content: "new\n" })];
  scriptCards(model, { Nearby: add("near.txt"), Faraway: add("far.txt") });
  await openWindow();
  const cards = [
    { title: "Nearby", workspace: "local", file: "near.txt", label: "Card #1’s worktree" },
    {
      title: "Faraway",
      workspace: "north",
      file: "far.txt",
      label: "Card #2’s worktree on pod north",
    },
  ];
  await board.show();
  for (const { title, workspace, file, label } of cards) {
    const { id } = await board.add({ title, workspace });
    await porthole.request("card.run", { card: id });
    await expect(board.titles("Review").filter({ hasText: title })).toBeVisible(SLOW);
    await board.open(title);
    await board.button("Open the card’s files").click();
    await expect(button(page, label)).toBeVisible();
    await expect(button(page, file)).toBeVisible();
    await typeAt(page, "menu.txt", 1, `${title} `);
    await save(page);
    await board.show();
    await board.open(title);
    await expect(board.side).toContainText("This evidence is out of date");
  }
  expect(porthole.read("menu.txt")).toBe(MENU);

  await typeAt(page, "menu.txt", 2, "unsaved ");
  await expectAccessible(page, "a card's file", ".work");
  await button(page, cards[1].label).click();
  await page.getByRole("menuitemradio", { name: /^Project folder/ }).click();
  await expect(filesPanel(page)).toContainText("Unsaved in other folders");
  await button(page, "menu.txt").click();
  await expect(editor(page, "menu.txt")).toHaveText(/^senchaoolong/);
  await button(page, "Folders and search").click();
  await button(page, "Open").click();
  await expect(editor(page, "menu.txt")).toHaveText(/^Faraway senchaunsaved oolong/);

  await board.show();
  await board.open("Faraway");
  await board.button("Merge").click();
  await expect(page.getByRole("dialog")).toContainText("Your edits to menu.txt are not saved");
});
