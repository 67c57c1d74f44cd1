import { expectAccessible } from "./support/accessible.ts";
import {
  button,
  call,
  composer,
  expect,
  runTurn,
  send,
  test,
  transcript,
} from "./support/fixtures.ts";

test("a draft and its chat survive a restart", async ({ page, model, porthole, openWindow }) => {
  model.reply({ text: "Hello." });
  await openWindow();
  await runTurn(page, "Hi", "Hello.");
  await composer(page).fill("half a thought");
  await button(page, "New chat").click();
  await expect(composer(page)).toHaveValue("");
  await composer(page).fill("another one");

  await porthole.stop();
  await expect(page.getByText("Porthole is not responding")).toBeVisible();
  await composer(page).press("Enter");
  await expect(page.getByText("Not sent")).toBeVisible();
  await openWindow();

  await expect(composer(page)).toHaveValue("another one");
  await button(page, /^Idle Hi/).click();
  await expect(transcript(page)).toContainText("Hello.");
  await expect(composer(page)).toHaveValue("half a thought");
});

test("Enter sends, but not with Shift or while an input method composes", async ({
  page,
  model,
  openWindow,
}) => {
  model.reply({ text: "Got it." });
  await openWindow();
  await page.keyboard.type("one");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("two");
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("Got it.");
  expect(model.requests).toHaveLength(1);
  expect(model.messages().at(-1)).toContain("one\ntwo");
});

test("a file after @ and a pasted picture reach the model", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "src/cart/total.ts": "export const total = 7;\n", "src/shop.ts": "" });
  model.reply({ text: "Seen." });
  await openWindow();
  await page.keyboard.type("Compare @tota");
  await expect(page.getByRole("option")).toHaveText(["src/cart/total.ts"]);
  await page.keyboard.press("Enter");
  await page.keyboard.type("with this");
  await expect(composer(page)).toHaveValue("Compare @src/cart/total.ts with this");

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(40, 30);
    canvas.getContext("2d")?.fillRect(0, 0, 20, 30);
    await navigator.clipboard.write([new ClipboardItem({ "image/png": canvas.convertToBlob() })]);
  });
  await page.keyboard.press("ControlOrMeta+V");
  await expect(page.getByRole("img", { name: "Attached picture" })).toBeVisible();
  await expectAccessible(page, "attachments", ".chat");
  await page.keyboard.press("Enter");

  await expect(transcript(page)).toContainText("Seen.");
  expect(model.messages().at(-1)).toContain("export const total = 7;");
  expect(model.messages().at(-1)).toContain("[image]");
  await expect(button(page, /^Remove/)).toHaveCount(0);
});

test("the pickers set the turn's agent and preset", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  model.reply({ text: "Planned." });
  await openWindow();
  await button(page, "Agent: Build").click();
  await page.getByRole("menuitemradio", { name: /^Plan/ }).click();
  await button(page, "Approvals: Auto-edit").click();
  await page.getByRole("menuitemradio", { name: /^Ask/ }).click();
  await runTurn(page, "Think", "Planned.");

  const [session] = await porthole.request("session.list", { project: porthole.project });
  const [first] = await porthole.request("session.records", { session: session?.id ?? "" });
  expect(first?.event).toMatchObject({ agent: "plan", preset: "ask", model: "local/coder" });
  await expect(button(page, "Agent: Plan")).toBeVisible();
});

test("a stricter preset holds for the turn that runs", async ({ page, model, openWindow }) => {
  await openWindow();
  await send(page, "Write a file");
  await expect(transcript(page)).toContainText("Write a file");
  await button(page, "Approvals: Auto-edit").click();
  const tightened = page.waitForResponse((response) =>
    Boolean(response.request().postData()?.includes("session.tighten")),
  );
  await page.getByRole("menuitemradio", { name: /^Ask/ }).click();
  await tightened;
  model.reply(call("write", { filePath: "a.txt", content: "tea" }));
  await expect(page.getByRole("group", { name: "Make this change?" })).toBeVisible();
});
