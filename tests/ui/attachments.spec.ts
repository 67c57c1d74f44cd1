import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible, expectAccessibleDialog } from "./support/accessible.ts";
import { BINARY, editor, goToFile, pdf, PICTURE, typeAt, utf16 } from "./support/files.ts";
import { button, composer, expect, runTurn, test, transcript } from "./support/fixtures.ts";
import { REPOSITORY } from "./support/porthole.ts";

const SAVED_KEY = "sk_test_Qm7xT2vLp9RkW4zNc8Hd";
const TYPED_KEY = "tok_Zr5yB8nGf3JsV6wKe2Pa";
const DROPPED_KEY = "Hq4uD7mXc2LtY9bFs5Wg";

async function choose(page: Page, files: Record<string, Buffer>) {
  const chooser = page.waitForEvent("filechooser");
  await button(page, /^Attach a picture/).click();
  const mimeType = "application/octet-stream";
  const all = Object.entries(files).map(([name, buffer]) => ({ name, mimeType, buffer }));
  await (await chooser).setFiles(all);
}

async function deliver(page: Page, how: "paste" | "drop", name: string, text: string) {
  await composer(page).evaluate(
    (field, { how, name, text }) => {
      const data = new DataTransfer();
      data.items.add(new File([text], name));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      field.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
    },
    { how, name, text },
  );
  await expect(button(page, name)).toBeVisible();
}

test("lines, PDFs and text files reach the model, the export and an undo, with no secret", async ({
  page,
  porthole,
  model,
  openWindow,
}) => {
  porthole.write({
    "menu.txt": "sencha\noolong\nrooibos\nchai\n",
    ".env": `API_KEY=${SAVED_KEY}\n`,
  });
  const command = ["node", join(REPOSITORY, "tests/src/small_guest.mjs")];
  porthole.configure({ acp: { small: { command } } });
  await openWindow();
  await goToFile(page, "menu.txt:2-3");
  await expect(editor(page, "menu.txt")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+L");
  await expect(composer(page)).toBeFocused();
  porthole.write({ "menu.txt": "changed\nsince\n" });
  await typeAt(page, ".env", 2, `NEW_TOKEN=${TYPED_KEY}`);
  await page.keyboard.press("ControlOrMeta+A");
  await button(page, "Attach the selected lines to the message").click();
  await expect(button(page, ".env:1-2")).toBeVisible();

  await choose(page, {
    "scan.pdf": pdf([""]),
    "terms.pdf": pdf(["Brew for three minutes", ""]),
    "torn.pdf": pdf(["Lost"]).subarray(0, 90),
    "notes.txt": utf16("Thé\r\nvert\r\n"),
    "app.bin": BINARY,
    "long.log": Buffer.alloc(300_000, "a"),
    "dot.png": PICTURE,
  });
  await expect(page.getByRole("alert")).toHaveText(
    /scan.pdf has no text.*torn.pdf cannot be read.*app.bin is a binary.*long.log has over 200 kB/s,
  );
  await expectAccessible(page, "attached files", ".chat");
  await button(page, "terms.pdf (in part)").click();
  await expectAccessibleDialog(page, "No text could be read on 1 of its 2 pages");
  await deliver(page, "paste", "prices.csv", "tea,7");
  await deliver(page, "drop", "prod.env", `DB_PASSWORD=${DROPPED_KEY}`);

  model.reply({ text: "Read." });
  await runTurn(page, "Look", "Read.");
  const [{ id: session }] = await porthole.request("session.list", { project: porthole.project });
  const exported = await porthole.request("session.export", { session, format: "markdown" });
  const told = model.messages().at(-1);
  expect(told).toContain("lines 2-3 of menu.txt:\n<file>\noolong\nrooibos\n</file>");
  expect(told).toContain("not on disk yet");
  expect(told).toContain("[image]");
  for (const text of [told, exported]) {
    for (const words of ["oolong\nrooibos", "Brew for three", "Thé\nvert", "tea,7", "NEW_TOKEN="]) {
      expect(text).toContain(words);
    }
    for (const key of [SAVED_KEY, TYPED_KEY, DROPPED_KEY]) expect(text).not.toContain(key);
  }

  await transcript(page).getByRole("button", { name: "menu.txt:2-3" }).click();
  await expect(editor(page, "menu.txt")).toBeFocused();
  await button(page, "Undo from here").click();
  await page.getByRole("menuitem", { name: "Files and conversation" }).click();
  await expect(button(page, "Remove menu.txt:2-3")).toBeVisible();
  await expect(button(page, "Remove notes.txt")).toBeVisible();

  // This guest repeats its prompt.
  await button(page, /^Model:/).click();
  await page.getByRole("menuitemradio", { name: "acp/small" }).click();
  await runTurn(page, "Look again", "Brew for three minutes");
  await expect(transcript(page)).toContainText("lines 2-3 of menu.txt");
});
