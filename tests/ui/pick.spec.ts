import type { Page } from "@playwright/test";
import { call, expect, send, transcript } from "./support/fixtures.ts";
import type { ScriptedModel } from "./support/model.ts";
import { test } from "./support/panel.ts";

const SITE = {
  "index.html": `<!doctype html>
<title>Menu</title>
<link rel="stylesheet" href="menu.css">
<style>
  .price { font-weight: 700 }
</style>
<ul id="teas">
  <li><b>Sencha</b> <span class="price">7</span>
  <li><b>Assam</b> <span class="price">7</span>
</ul>
<button id="order" onclick="order()">Order</button>
<tea-timer></tea-timer>
<script src="menu.js"></script>
`,
  "menu.css": `@import "base.css";
li { color: black }

#teas li { color: green; padding: 20px }
`,
  "base.css": "/* For every page. */\r\nli { padding: 0; list-style: none }\r\n",
  "menu.js": `teas.insertAdjacentHTML("beforeend", "<li id='made'>Made by a script</li>");
document.querySelector("tea-timer").attachShadow({ mode: "open" }).innerHTML = "<i>3 min</i>";

function order() {
  fetch("/orders");
  kettle.boil();
}
`,
};

/** Sends what is in the composer, and gives all that the model was told. */
async function toldToModel(page: Page, model: ScriptedModel): Promise<string> {
  const answer = `Answer ${model.requests.length}.`;
  model.reply({ text: answer });
  await send(page, "Look at this");
  await expect(transcript(page)).toContainText(answer);
  return model.messages().join("\n");
}

function lineOf(text: string | undefined, part: string): number {
  return (text ?? "").split("\n").findIndex((line) => line.includes(part)) + 1;
}

test("a pick in a React app lands on its line, also after a hot update", async ({
  page,
  panel,
  model,
  porthole,
  openWindow,
}) => {
  const file = "src/cart/AddToCart.tsx";
  porthole.copyTeaShop();
  const line = lineOf(porthole.read(file), "<button");
  await openWindow();
  await panel.button("Start the dev server").click();
  await expect(panel.canvas).toBeVisible({ timeout: 90_000 });

  await panel.button("Pick").click();
  const { x, y } = await panel.middleOf("button.add");
  const hoverShows = (text: string) =>
    expect(async () => {
      await page.mouse.move(x, y, { steps: 2 });
      await expect(panel.root.getByRole("status")).toContainText(text, { timeout: 2000 });
    }).toPass();
  await hoverShows(`${file}:${line}`);
  porthole.write({ [file]: `// One.\n// Two.\n${porthole.read(file)}` });
  await hoverShows(`${file}:${line + 2}`);
  await page.mouse.click(x, y);
  await expect(
    page.getByRole("button", { name: `AddToCart.tsx:${line + 2}` }).first(),
  ).toBeVisible();

  // Until it is sent, the pick follows its line.
  porthole.write({ [file]: `// Three.\n${porthole.read(file)}` });
  await page.getByRole("button", { name: `AddToCart.tsx:${line + 3}`, exact: true }).click();
  const marked = page.getByRole("dialog").locator(".code-line-marked");
  await expect(marked).toContainText("<button");
  await page.getByRole("button", { name: /Uses AddToCart/ }).click();
  await expect(marked).toContainText("<AddToCart");
  await page.keyboard.press("Escape");

  const told = await toldToModel(page, model);
  const usedAt = lineOf(porthole.read("src/shop/TeaCard.tsx"), "<AddToCart");
  expect(told).toContain(`Source: ${file}:${line + 3}`);
  expect(told).toContain(`AddToCart (used at src/shop/TeaCard.tsx:${usedAt})`);
  expect(told).toContain(`src/styles.css:${lineOf(porthole.read("src/styles.css"), ".add {")}`);
  expect(told).toContain("[image]");

  await panel.button("Pick").click();
  await hoverShows("Uses AddToCart");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: `TeaCard.tsx:${usedAt}`, exact: true }).click();
  await page.getByRole("button", { name: /Uses TeaCard/ }).click();
  await page.getByRole("button", { name: "Point the agent here" }).click();
  await page.keyboard.press("Escape");
  expect(await toldToModel(page, model)).toMatch(/Source: \S+ \(chosen by the user\)/);
});

test("arrows, Shift, a drag and Esc steer a pick", async ({
  page,
  panel,
  model,
  porthole,
  serve,
  openWindow,
}) => {
  porthole.write(SITE);
  await openWindow();
  await panel.open(await serve(SITE), "Menu");
  const label = panel.root.getByRole("status");

  await panel.button("Pick").click();
  await panel.hover("li:nth-child(2) .price");
  await expect(label).toContainText(/span\.price.*index\.html:9/);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await expect(label).toContainText(/ul#teas.*index\.html:7/);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowLeft");
  await expect(label).toContainText(/li.*index\.html:8/);
  await page.keyboard.press("Shift+Enter");

  const [from, to] = [await panel.middleOf("li b"), await panel.middleOf("#order")];
  await page.keyboard.down("Shift");
  await page.mouse.move(from.x - 60, from.y - 20);
  await page.mouse.down();
  await page.mouse.move(from.x + 100, to.y - 100, { steps: 3 });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect(page.getByRole("button", { name: /^Region/ })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(panel.button("Pick")).toHaveAttribute("aria-pressed", "false");

  const told = await toldToModel(page, model);
  expect(told).toContain("Source: index.html:8");
  expect(told).toContain("#teas li { color: green; padding: 20px } at menu.css:4");
  expect(told).toContain("li { list-style: none } at base.css:2");
  expect(told).not.toContain("color: black");
  expect(told).toMatch(/It holds:\n.*Sencha.* at index\.html:8/);
});

test("words that follow a pick at once go out with it, and a second pick replaces the first", async ({
  page,
  panel,
  model,
  porthole,
  serve,
  openWindow,
}) => {
  porthole.write(SITE);
  await openWindow();
  await panel.open(await serve(SITE), "Menu");
  model.reply({ text: "Done." });
  for (const words of ["Make it ", "green"]) {
    await panel.button("Pick").click();
    await panel.hover("li:nth-child(2) .price");
    await expect(panel.root.getByRole("status")).toContainText(/index\.html:9/);
    await page.keyboard.press("Enter");
    await page.keyboard.type(words);
  }
  await page.keyboard.press("Enter");

  await expect(transcript(page)).toContainText("Done.");
  const told = model.messages().join("\n");
  expect(told).toContain("Make it green");
  expect(told.split("Source: index.html:9")).toHaveLength(2);
});

test("a console error and a failed request go to the agent", async ({
  page,
  panel,
  model,
  porthole,
  serve,
  openWindow,
}) => {
  porthole.write(SITE);
  await openWindow();
  await panel.open(await serve(SITE), "Menu");
  await panel.click("#order");

  await panel.button(/^Console/).click();
  const error = panel.root.getByRole("listitem").filter({ hasText: "kettle is not defined" });
  await expect(error).toContainText("menu.js:6");
  await error.getByRole("button", { name: "Send to agent" }).click();

  await panel.button(/^Network/).click();
  await panel.button(/404.*orders/).click();
  await expect(page.getByRole("dialog")).toContainText("content-type");
  await page.getByRole("dialog").getByRole("button", { name: "Send to agent" }).click();

  const told = await toldToModel(page, model);
  expect(told).toContain("menu.js:6");
  expect(told).toContain("/orders → 404");
});

test("the agent's picks reach frames and shadow roots, and never guess a line", async ({
  page,
  model,
  porthole,
  serve,
  openWindow,
}) => {
  const url = await serve(SITE);
  const otherSite = url.replace("127.0.0.1", "localhost");
  const forged = `<p id="forged">Hi</p><script>
    forged.__svelte_meta = { loc: { file: "../home/secret.js", line: 1, column: 0 } }</script>`;
  await serve({ "outer.html": `<iframe src="${otherSite}"></iframe>${forged}` });
  porthole.write({ ...SITE, "../home/secret.js": '<p id="forged">Hi</p>' });
  await openWindow();

  const expected = {
    "iframe >>> li:nth-child(2) .price": /Source: index\.html:9\n[^]*700 } at index\.html:5/,
    "iframe >>> #made": /Source: menu\.js:1\n.*\nSelector: iframe >>> #made\n/,
    "iframe >>> tea-timer >>> i": /3 min[^]*Selector: iframe >>> tea-timer >>> i\n/,
    "#forged": /Source: unknown/,
  };
  const picks = Object.keys(expected).map((selector) =>
    call("browser", { action: "pick", selector }),
  );
  model.reply(call("browser", { action: "open", url: `${url}/outer.html` }), ...picks);
  await toldToModel(page, model);

  const results = model.messages().filter((message) => message.includes("Selector: "));
  expect(results).toEqual(Object.values(expected).map((pattern) => expect.stringMatching(pattern)));
});
