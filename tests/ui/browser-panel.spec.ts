import { call, expect, send, transcript } from "./support/fixtures.ts";
import { test } from "./support/panel.ts";

const PASSWORD = "oolong-Thé-42";

const SIGN_IN = `<!doctype html><title>Sign in</title>
<form>
  <p><label>Name <input id="user"></label>
  <p><label>Password <input id="secret" type="password"></label>
  <p><button>Sign in</button>
</form>
<script>
  document.forms[0].onsubmit = (event) => {
    event.preventDefault();
    const isRight = secret.value.length === ${PASSWORD.length} && secret.value.includes("é");
    document.title = isRight ? "Welcome, " + user.value : "Wrong password";
    console.error("The page logged " + secret.value);
  };
</script>`;

const FORM = `<!doctype html><title>Form</title>
<body style="height: 3000px" onscroll="document.title = 'Scrolled'">
<p><input id="note" value="" oninput="document.title = 'Note: ' + value">
<p><select id="tea" onchange="document.title = value">
  <option>Sencha<option disabled>Sold out<option hidden>Secret<optgroup label="Black"><option>Assam<option>Ceylon
</select>
<input id="town" list="towns" oninput="document.title = 'From ' + value">
<datalist id="towns"><option>Uji<option>Darjeeling<option>Dalat</datalist>
<p><button id="ask" onclick="document.title = 'Named ' + prompt('Which name?', 'Pot')">Name it</button>
<p><input id="photo" type="file" onchange="files[0].text().then((text) => document.title = text)">
<p><a id="help" href="/help.html" target="_blank">Help</a>`;

test("the user takes over and signs in, and the agent never sees the password", async ({
  page,
  panel,
  model,
  serve,
  openWindow,
}) => {
  const url = await serve({ "index.html": SIGN_IN });
  await openWindow();
  await panel.open(url, "Sign in");

  await panel.button("More browser actions").click();
  await page.getByRole("menuitem", { name: "Take over" }).click();
  model.reply(
    call("browser", { action: "snapshot" }),
    call("browser", { action: "pick", selector: "#secret" }),
    call("browser", { action: "console" }),
    { text: "You are in." },
  );
  await send(page, "Look at my account");
  await expect(panel.root).toContainText("The agent is waiting for the browser");

  await panel.click("#user");
  await page.keyboard.type("Mei");
  await page.keyboard.press("Tab");
  await page.keyboard.type(PASSWORD);
  await page.keyboard.press("Enter");
  await panel.expectTitle("Welcome, Mei");
  expect(model.requests).toHaveLength(1);

  await panel.button("Hand back").click();
  await expect(transcript(page)).toContainText("You are in.");
  const told = model.messages().join("\n");
  expect(told).toContain("Welcome, Mei");
  expect(told).toContain("The page logged");
  expect(told).not.toContain(PASSWORD);
});

test("input methods, the clipboard, lists, dialogs, files and the wheel reach the page", async ({
  page,
  context,
  panel,
  serve,
  openWindow,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const url = await serve({ "index.html": FORM });
  await openWindow();
  await panel.open(url, "Form");

  await panel.click("#note");
  const inputMethod = await context.newCDPSession(page);
  const composition = { text: "ちゃ", selectionStart: 2, selectionEnd: 2 };
  await inputMethod.send("Input.imeSetComposition", composition);
  await panel.expectTitle("Note: ちゃ");
  await inputMethod.send("Input.insertText", { text: "茶" });
  await panel.expectTitle("Note: 茶");

  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("茶");
  await page.keyboard.press("End");
  await page.keyboard.press("ControlOrMeta+v");
  await panel.expectTitle("Note: 茶茶");

  await panel.click("#tea");
  await expect(page.getByRole("listbox", { name: "The page's choices" })).toBeFocused();
  await expect(page.getByRole("option", { name: "Secret" })).toHaveCount(0);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await panel.expectTitle("Assam");

  await panel.click("#town");
  const suggestions = page.getByRole("listbox", { name: "The page's suggestions" });
  await expect(suggestions).toContainText("Uji");
  await page.keyboard.type("da");
  await expect(suggestions.getByRole("option")).toHaveText(["Darjeeling", "Dalat"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await panel.expectTitle("From Darjeeling");

  // The default text is selected, so typing replaces it.
  await panel.click("#ask");
  await expect(page.getByRole("textbox", { name: "Your answer" })).toBeFocused();
  await page.keyboard.type("Kettle");
  await panel.button("OK").click();
  await panel.expectTitle("Named Kettle");

  await panel.click("#photo");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    panel.button("Choose…").click(),
  ]);
  await chooser.setFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("Leaves") });
  await panel.expectTitle("Leaves");

  await panel.hover("#note");
  await page.mouse.wheel(0, 400);
  await panel.expectTitle("Scrolled");
});

test("the user signs in to a server, sees the agent's mock, sends its response and ends it", async ({
  page,
  panel,
  model,
  serve,
  openWindow,
}) => {
  const shop = `<script>fetch("/stock").then(async (it) => document.title = await it.text())</script>`;
  const url = await serve({ locked: shop, stock: "Three left" });
  await openWindow();
  await panel.address.fill(`${url}/locked`);
  await panel.address.press("Enter");
  await panel.root.getByLabel("User name").fill("mei");
  await panel.root.getByLabel("Password").fill("oolong-42");
  await panel.button("Sign in").click();
  await panel.expectTitle("Three left");

  model.reply(
    call("browser", { action: "mock", url: "/stock", value: "500 No database" }),
    call("browser", { action: "reload" }),
    call("browser", { action: "wait", text: "Never", timeout: 120_000 }),
    { text: "It is mocked." },
  );
  await send(page, "Break the stock");
  const control = panel.root.getByRole("status").filter({ hasText: "Waiting for Never" });
  await expect(control).toBeVisible();
  await expect(panel.root.locator(".browser-stage").getByText("Waiting for Never")).toHaveCount(0);
  await panel.button("Take over").click();
  await panel.button("Hand back").click();
  await expect(transcript(page)).toContainText("It is mocked.");

  await panel.button(/^Network/).click();
  const row = panel.root.getByRole("listitem").filter({ hasText: "mocked" });
  await row.getByRole("button", { name: "Send to agent" }).click();
  await expect(page.getByText("/stock → 500 (mocked)").first()).toBeVisible();
  model.reply({ text: "I see it." });
  await send(page, "Why?");
  await expect(transcript(page)).toContainText("I see it.");
  expect(model.messages().join("\n")).toContain("Response: No database");

  await page.getByRole("button", { name: /End “Mock: \/stock → 500, on http/ }).click();
  await panel.button("Reload").click();
  await panel.expectTitle("Three left");
});

test.describe("on a dense screen", () => {
  test.use({ deviceScaleFactor: 2 });

  test("tabs, history and device sizes work, with a pixel for each of the screen's", async ({
    page,
    panel,
    serve,
    openWindow,
  }) => {
    const url = await serve({ "index.html": FORM, "help.html": "<title>Help</title>" });
    await openWindow();
    await panel.open(url, "Form");

    await panel.click("#help");
    await panel.expectTitle("Help");
    await panel.button("Close Help").click();
    await panel.expectTitle("Form");

    await panel.open(`${url}/help.html`, "Help");
    await panel.button("Back").click();
    await panel.expectTitle("Form");
    await panel.button("Forward").click();
    await panel.expectTitle("Help");

    await panel.button("Device and network").click();
    await page.getByRole("menuitemradio", { name: "Phone" }).click();
    await expect(panel.canvas).toHaveAttribute("width", String(390 * 2));
  });
});

test("a hidden panel asks for no frames", async ({ page, panel, serve, openWindow }) => {
  const busy = "<title>Busy</title><progress></progress>";
  const url = await serve({ "index.html": busy });
  await openWindow();
  await panel.open(url, "Busy");
  const isFrame = (request: { url(): string }) => request.url().includes("/api/frame");
  await page.waitForRequest(isFrame);

  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(panel.root).toBeHidden();
  await expect(page.waitForRequest(isFrame, { timeout: 1500 })).rejects.toThrow("Timeout");

  await page.getByRole("tab", { name: "Browser" }).click();
  await page.waitForRequest(isFrame);
});

test("a dev server that fails shows its last words", async ({ panel, porthole, openWindow }) => {
  porthole.configure({ dev: "echo The kettle is missing; exit 3" });
  await openWindow();
  await panel.button("Start the dev server").click();
  await expect(panel.root.getByRole("alert")).toContainText("The kettle is missing");
});
