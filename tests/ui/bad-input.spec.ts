import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  call,
  composer,
  expect,
  runCommand,
  runTurn,
  send,
  test,
  transcript,
} from "./support/fixtures.ts";

test("a refused key is named, and the prompt is tried again in its place", async ({
  page,
  model,
  openWindow,
}) => {
  model.key = "another-key";
  await openWindow();
  await send(page, "Fix the cart");
  await expect(page.getByRole("alert")).toContainText("key");
  await expect(button(page, "Model settings")).toBeVisible();

  model.key = undefined;
  model.reply({ text: "On it." });
  await button(page, "Try again").click();
  await expect(transcript(page)).toContainText("On it.");
  await expect(page.getByRole("alert")).toBeHidden();
  expect(model.messages().filter((text) => text.includes("Fix the cart"))).toHaveLength(1);
});

test("a busy server is retried in sight, and one that is down is named", async ({
  page,
  model,
  openWindow,
}) => {
  await openWindow();
  await send(page, "Hello");
  await expect(transcript(page)).toContainText("Working…");
  model.reply({ error: { status: 503, message: "Too many kettles" } });
  await expect(transcript(page)).toContainText(/Retrying in.*Too many kettles/s);
  model.reply({ text: "Back." });
  await expect(transcript(page)).toContainText("Done in");
  await expect(transcript(page)).not.toContainText("Too many kettles");

  const { host } = new URL(model.baseUrl);
  model.stop();
  await send(page, "Still there?");
  await expect(page.getByRole("alert")).toContainText(host);
  await expect(transcript(page)).toContainText("Still there?");
  await expect(button(page, "Try again")).toBeVisible();
});

test("a broken config shows its file and line, and the prompt is kept", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "porthole.json": '{\n  "approval": "sometimes"\n}\n' });
  await openWindow();
  await expect(page.getByRole("alert")).toContainText(/porthole\.json.*2/);
  await composer(page).fill("Fix the cart");
  await composer(page).press("Enter");
  await expect(page.getByText("Not sent")).toBeVisible();

  porthole.write({ "porthole.json": "{}" });
  await button(page, "Check again").click();
  await expect(page.getByText("A config file has an error")).toBeHidden();
  model.reply({ text: "On it." });
  await button(page, "Send").click();
  await expect(transcript(page)).toContainText(/Fix the cart.*On it\./s);
});

test("a folder that is gone is named, and a rename is followed with the prompt that waits", async ({
  page,
  porthole,
  openWindow,
}) => {
  await openWindow();
  const elsewhere = `${porthole.project}-moved`;
  renameSync(porthole.project, elsewhere);
  await composer(page).fill("Fix the cart");
  await composer(page).press("Enter");
  await expect(page.getByRole("alert").first()).toContainText(porthole.project);

  await page.reload();
  await expect(button(page, "Project: shop-moved")).toBeVisible();
  await expect(composer(page)).toHaveValue("Fix the cart");
});

test("a project that was copied elsewhere is located by hand", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  model.reply({ text: "On it." });
  await openWindow();
  await runTurn(page, "Fix the cart", "On it.");
  const copy = join(porthole.root, "copy");
  cpSync(porthole.project, copy, { recursive: true });
  rmSync(porthole.project, { recursive: true });
  await page.reload();
  await expect(page.getByText(`${porthole.project} no longer exists`).first()).toBeVisible();

  await button(page, "Locate…").click();
  await page.getByLabel("Path").fill(copy);
  await button(page, "Open").click();
  await expect(button(page, "Project: copy")).toBeVisible();
  await page.getByRole("navigation").getByText("Fix the cart").click();
  await expect(transcript(page)).toContainText("On it.");
});

test("with no Chromium the chat goes on, and the doctor has the remedy", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  model.reply(call("browser", { action: "open", url: model.baseUrl }), {
    text: "I have no browser.",
  });
  await openWindow({ PORTHOLE_CHROME: join(porthole.home, "no-chromium") });
  await runTurn(page, "Open the shop", "I have no browser.");
  await button(page, /^Tried opening .* failed$/).click();
  await expect(transcript(page)).toContainText("PORTHOLE_CHROME");

  await runCommand(page, "doctor");
  const missing = page
    .getByRole("listitem")
    .filter({ has: page.getByRole("img", { name: "Missing" }) });
  await expect(missing.filter({ hasText: /^Browser/ })).toContainText("PORTHOLE_CHROME");
});
