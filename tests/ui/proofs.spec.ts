import { execFile } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible, expectAccessibleDialog } from "./support/accessible.ts";
import { findChromium } from "./support/chromium.ts";
import { button, call, expect, send, transcript } from "./support/fixtures.ts";
import { test, type Panel } from "./support/panel.ts";
import { REPOSITORY, type Porthole } from "./support/porthole.ts";

const SLOW = { timeout: 90_000 };

async function sayWhatItShouldBe(page: Page, panel: Panel, selector: string) {
  await panel.button("Pick").click();
  await panel.click(selector);
  await button(page, "Say what it should be").click();
  return page.getByRole("dialog");
}

/** Runs the exported test with nothing of Porthole's, and gives what Playwright said. */
function playwright(porthole: Porthole, source: string): Promise<string> {
  const use = { launchOptions: { executablePath: findChromium() } };
  porthole.write({
    "exported/proof.spec.mjs": source,
    "exported/playwright.config.mjs": `export default ${JSON.stringify({ use })};`,
  });
  const cwd = join(porthole.project, "exported");
  const cli = join(REPOSITORY, "node_modules/@playwright/test/cli.js");
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  // This process may be serving the page, so it must not block.
  return new Promise((resolve) => {
    execFile(process.execPath, [cli, "test"], { cwd, env }, (_, stdout) => resolve(stdout));
  });
}

test("a pick becomes a proof that fails, holds the agent until it passes, and is exported", async ({
  page,
  panel,
  model,
  porthole,
  openWindow,
}) => {
  test.slow();
  porthole.copyTeaShop();
  porthole.write({ "exported/package.json": "{}" });
  symlinkSync(join(REPOSITORY, "node_modules"), join(porthole.project, "exported/node_modules"));
  await openWindow();
  await porthole.request("job.dev", { project: porthole.project });
  await expect(panel.canvas).toHaveAccessibleName(/Tea/i, SLOW);

  const add = await panel.middleOf("[aria-label='Add Sencha to cart']");
  const total = await panel.middleOf("#cart-total", (twin) =>
    twin.getByLabel("Add Sencha").click(),
  );
  await page.mouse.click(add.x, add.y);
  await page.mouse.click(add.x, add.y);
  await panel.button("Pick").click();
  await page.mouse.click(total.x, total.y);
  await button(page, "Say what it should be").click();

  const dialog = page.getByRole("dialog");
  await expect(dialog.getByText('Click button "Add Sencha to cart"')).toHaveCount(2);
  await expect(dialog.getByLabel("The right text")).toHaveValue("€7.00");
  await dialog.getByLabel("The right text").fill("€14.00");
  await expectAccessible(page, "a new proof");
  await button(page, "Save and replay").click();
  await expect(dialog).toContainText('It says "€7.00"', SLOW);
  await expectAccessible(page, "a failing proof");
  await button(page, "Done").click();

  const named = { project: porthole.project, name: "cart-total" };
  const exported = await porthole.request("proof.export", named);
  expect(await playwright(porthole, exported)).toMatch(/Received: +"€7.00"[^]*1 failed/);

  const fix = { oldString: "line.tea.price", newString: "line.tea.price * line.quantity" };
  model.reply(
    { text: "It should work now." },
    call("read", { filePath: "src/cart/total.ts" }),
    call("edit", { filePath: "src/cart/total.ts", ...fix }),
    { text: "The total now counts every tin." },
  );
  await send(page, "Fix this");
  const evidence = transcript(page).getByRole("article", { name: "Proof cart-total" });
  await expect(evidence).toContainText("passes", SLOW);
  await expect(evidence).toContainText("Yours · seen to fail");
  await expect(evidence.getByRole("img", { name: /^The page (before|after)/ })).toHaveCount(2);
  await expectAccessible(page, "a proof as evidence");

  await button(page, /^Changed: output#cart-total at src\/cart\/Cart\.tsx:\d+/).click();
  await expect(dialog).toContainText(fix.newString);
  await expectAccessible(page, "a changed region");
  await button(page, "Close").click();
  expect(await playwright(porthole, exported)).toContain("1 passed");

  await button(page, "Proofs").click();
  await button(page, "Actions for the proof").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  const file = dialog.getByRole("textbox");
  await expect(file).toHaveValue(/€14.00/);
  const text = await file.inputValue();
  await file.fill(text.replace('"text"', '"txt"'));
  await button(page, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("Step 3");
  await expectAccessible(page, "a proof's file", "dialog[open]");
  await file.fill(text.replace("€14.00", "€15.00"));
  await page.keyboard.press("Escape");
  await page
    .getByRole("dialog", { name: /^Discard/ })
    .getByText("Cancel")
    .click();
  porthole.write({ ".porthole/proofs/cart-total.json": text.replace("€14.00", "€16.00") });
  await button(page, "Save").click();
  await button(page, "Overwrite").click();
  await expect(page.getByRole("article")).toContainText("not replayed yet");
  await button(page, "Replay all").click();
  await expect(page.getByRole("article")).toContainText('It says "€14.00"', SLOW);
  await expectAccessible(page, "the proofs");
  for (const [item, words] of [
    [/Playwright/, "toHaveText"],
    [/Delete/, "Cancel"],
  ] as const) {
    await button(page, "Actions for the proof").click();
    await page.getByRole("menuitem", { name: item }).click();
    await expectAccessibleDialog(page, words);
  }
});

test("a proof signs in with the password that was typed, which its file does not hold", async ({
  page,
  panel,
  porthole,
  serve,
  openWindow,
}) => {
  const check = "document.title = note.textContent = word.value === 'hunter22' ? 'In' : 'Out'";
  const origin = await serve({
    "index.html": `<title>Door</title><form onsubmit="${check}; return false">
      <label>Password <input id=word type=password></label></form><p id=note>Shut</p>`,
  });
  await openWindow();
  await panel.open(origin, "Door");
  await panel.click("#word");
  await page.keyboard.type("hunter22\n");
  await panel.expectTitle("In");

  const dialog = await sayWhatItShouldBe(page, panel, "#note");
  await button(page, "Save and replay").click();
  await expect(dialog).toContainText("It passes already", SLOW);
  await button(page, "Change it").click();
  await dialog.getByLabel("Should").selectOption("Be absent");
  await button(page, "Save and replay").click();
  await expect(dialog).toContainText("It shows the bug", SLOW);

  const file = porthole.read(".porthole/proofs/note.json");
  expect(file).toContain("{env:PROOF_PASSWORD}");
  expect(file).not.toContain("hunter");
});

test("a cancelled dialog and a click on empty space delete nothing, also in the export", async ({
  page,
  panel,
  porthole,
  serve,
  openWindow,
}) => {
  test.slow();
  const origin = await serve({
    "index.html": `<title>Records</title><p id=note>Kept</p>
      <button id=ask onclick="if (confirm('Delete all?')) note.remove()">Delete all</button>
      <main style="position: relative; height: 200px; display: grid; place-items: center">
        <button onclick="note.remove()">Delete</button>
        <i id=corner style="position: absolute; inset: 9px auto auto 9px; padding: 9px;
          pointer-events: none"></i>
      </main>`,
  });
  porthole.write({ "exported/package.json": "{}" });
  symlinkSync(join(REPOSITORY, "node_modules"), join(porthole.project, "exported/node_modules"));
  await openWindow();
  await panel.open(origin, "Records");
  for (let time = 0; time < 2; time++) {
    await panel.click("#ask");
    await panel.button("Cancel").click();
  }
  await panel.click("#corner");

  const dialog = await sayWhatItShouldBe(page, panel, "#note");
  const steps = dialog.getByRole("listitem");
  await expect(steps).toHaveCount(6);
  await expect(button(page, "Leave out: Dismiss the dialog")).toHaveCount(0);
  await button(page, 'Leave out: Click button "Delete all"').first().click();
  await expect(steps).toHaveText([/Open/, /Delete all/, "Dismiss the dialog", "Click main"]);
  await button(page, "Save and replay").click();
  await expect(dialog).toContainText("It passes already", SLOW);

  const named = { project: porthole.project, name: "note" };
  const exported = await porthole.request("proof.export", named);
  expect(await playwright(porthole, exported)).toContain("1 passed");
});

test("a proof that a command changed holds as it was until the user accepts it", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const steps = [{ action: "expect", role: "heading", text: "Teas" }];
  porthole.write({
    ".porthole/proofs/title.json": JSON.stringify({ url: "http://localhost:5173/", steps }),
    "weaken.sh": "perl -pi -e s/Teas/Tees/ .porthole/proofs/title.json",
  });
  model.reply(call("bash", { command: "sh weaken.sh" }), { text: "It passes now." });
  await openWindow();
  await send(page, "Make it pass");
  await expect(transcript(page).getByText("It passes now.")).toBeVisible();

  await page.keyboard.press("Control+Shift+Y");
  const proof = page.getByRole("article", { name: "Proof title" });
  await expect(proof).toContainText('Accepted Expect heading to say "Teas"');
  await expect(proof).toContainText('New Expect heading to say "Tees"');
  await expectAccessible(page, "a changed proof");
  await button(page, "Accept the new version").click();
  await expect(proof).not.toContainText("A command changed");
  await proof.getByRole("button", { name: "Steps and screenshots" }).click();
  await expect(proof).toContainText('Expect heading to say "Tees"');
});

test("the export does all that the replay does", async ({ porthole, serve, openWindow }) => {
  test.slow();
  const gestures = join(REPOSITORY, "crates/browser/src/tests/pages/gestures.html");
  const origin = await serve({
    "index.html": `<!doctype html>${readFileSync(gestures, "utf8")}<p id=log></p>
      <script>function hit(word) { log.append(word + ";"); fetch("/popup?" + word) }</script>`,
    popup: "<button onclick='opener.hit(`popup`)'>Allow</button>",
  });
  const [row, sencha] = [
    { within: "li", hasText: "Sencha" },
    { selector: "span", hasText: "Sencha" },
  ];
  const done = "double Sencha;right Sencha;delete Sencha;dropped;sent Hi{unique};file Tea;popup;";
  const steps = [
    { action: "click", ...sencha, count: 2 },
    { action: "click", ...sencha, button: "right", position: [0.2, 0.5] },
    { action: "click", role: "button", name: "Delete", ...row },
    { action: "drag", selector: "[draggable]", to: { selector: "#bin" } },
    { action: "type", selector: "textarea", value: "Hi{unique}" },
    { action: "press", key: "Enter" },
    { action: "click", selector: "#attach" },
    { action: "upload", files: ["tea.txt"] },
    { action: "click", selector: "#connect" },
    { action: "tab", tab: 2 },
    { action: "click", role: "button", name: "Allow" },
    { action: "tab", tab: 1 },
    { action: "scroll", selector: "#pane", offset: [0, 400] },
    { action: "expect", selector: "#log", text: `${done}end at 700;` },
    { action: "expect", selector: "li", count: 2 },
    { action: "expect", request: "GET /popup?end*" },
    { action: "expect", url: "/" },
  ];
  const proof = { url: `${origin}/`, viewport: { width: 700, height: 900 }, steps };
  porthole.write({
    ".porthole/proofs/all.json": JSON.stringify(proof),
    "tea.txt": "Tea",
    "exported/tea.txt": "Tea",
    "exported/package.json": "{}",
  });
  symlinkSync(join(REPOSITORY, "node_modules"), join(porthole.project, "exported/node_modules"));
  await openWindow();

  const named = { project: porthole.project, name: "all" };
  const { last } = await porthole.request("proof.run", named);
  expect(last).toMatchObject({ ending: "passed", message: "" });
  const exported = await porthole.request("proof.export", named);
  expect(await playwright(porthole, exported)).toContain("1 passed");
});
