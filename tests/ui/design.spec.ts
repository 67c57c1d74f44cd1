import { expectAccessible } from "./support/accessible.ts";
import { scriptCards, SLOW } from "./support/board.ts";
import { test } from "./support/design.ts";
import { button, call, composer, expect, runTurn, transcript } from "./support/fixtures.ts";
import type { Porthole } from "./support/porthole.ts";

const [RED, BLUE] = [
  [255, 0, 0],
  [0, 0, 255],
];

const SHOP = {
  "server.mjs": `import { readFileSync } from "node:fs";
import { createServer } from "node:http";
const server = createServer(({ url }, response) => {
  const [file, type] = url === "/shop.css" ? ["shop.css", "css"] : ["shop.html", "html"];
  response.writeHead(200, { "content-type": "text/" + type }).end(readFileSync(file));
});
server.listen(process.env.PORT ?? 0, () => console.log("http://localhost:" + server.address().port));
`,
  "shop.html": `<!doctype html>
<title>Shop</title>
<link rel="stylesheet" href="/shop.css" />
<h1>Teas</h1>
<button class="plain" onclick="document.querySelector('p').hidden = false">Show offer</button>
<button class="basket">Basket</button>
<p class="quiet" hidden>Two tins for <b>one</b></p>
`,
  "shop.css": `:root { --brand: oklch(0.452 0.313 264.05); --space-l: 1.5rem }
body > * { position: absolute; left: 0; margin: 0; width: 300px; height: 80px; border: 0 }
button { top: 100px; transition: background 0.2s }
button:hover { background: yellow !important }
.basket { top: 290px }
.plain { background: red }
p { top: 200px }
.quiet { color: black }
@media (prefers-color-scheme: dark) { .quiet { color: gray } }
`,
};

function edit(filePath: string, oldString: string, newString: string) {
  return call("edit", { filePath, oldString, newString });
}

async function proofsOf(porthole: Porthole) {
  const reports = await porthole.request("proof.list", { project: porthole.project });
  return Object.fromEntries(reports.map(({ name, steps }) => [name, steps.join("\n")]));
}

test("adjustments are previewed, kept, and held against the code as proofs", async ({
  page,
  panel,
  design,
  model,
  porthole,
  openWindow,
}) => {
  test.slow();
  porthole.write(SHOP);
  porthole.configure({ dev: "node server.mjs" });
  await openWindow();
  await porthole.request("job.dev", { project: porthole.project });
  await panel.expectTitle("Shop");
  await panel.button("Device and network").click();
  await page.getByRole("menuitemradio", { name: /dark/i }).click();
  await page.mouse.click(...(await design.placeOf(20, 120)));

  await design.open();
  await design.select(20, 120, "button “Show offer”");
  await design.field("Text").fill("See the offer");
  await design.choose("background", "--brand");
  await expect.poll(() => design.colorAt(10, 110)).toEqual(BLUE);
  await design.button("Reset background").click();
  await expect.poll(() => design.colorAt(10, 110)).toEqual(RED);
  await design.field("Background").fill("--brand");
  await design.select(250, 260, "p “Two tins for one”");
  await design.field("Text colour").fill("#008000");
  await design.choose("padding", /^--space-l/);
  await design.field("Font size").fill("19");
  await design.field("Font size").press("ArrowUp");
  await expectAccessible(page, "the inspector", ".browser-panel");
  await design.select(250, 20, "heading “Teas”");
  await design.field("Note").fill("Say whose teas");
  await design.button("Draw").click();
  const end = await design.placeOf(320, 330);
  await page.mouse.move(...(await design.placeOf(10, 290)));
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 3 });
  await page.mouse.up();
  await design.field("Note").fill("Move this up");
  await expect(design.root.getByRole("img", { name: /under the drawing/ })).toBeVisible();
  await expectAccessible(page, "a drawing", ".browser-panel");

  // The agent looks while the preview is on, and then the window is loaded again.
  const look = "[document.body.innerText, getComputedStyle(document.querySelector('p')).fontSize]";
  model.reply(call("browser", { action: "evaluate", expression: look }), {
    text: "I have looked.",
  });
  await runTurn(page, "Look at the page", "I have looked.");
  expect(model.messages().join("\n")).toMatch(/Show offer[^]*16px/);
  await page.reload();
  await expect(panel.button("Design, 4 not sent")).toBeVisible();
  await design.open();
  await expect.poll(() => design.colorAt(10, 110)).toEqual(BLUE);

  await design.select(250, 260, "Two tins");
  await design.field("Width").fill("wide");
  await design.button("Send").click();
  await expect(design.root.getByRole("alert")).toContainText("“wide” is no width");
  await design.button("Reset width").click();

  // The user's own edit moves the picked lines.
  porthole.write({ "shop.html": SHOP["shop.html"].replace("<h1>", "<!-- Mine -->\n<h1>") });
  model.reply(
    call("read", { filePath: "shop.html" }),
    call("read", { filePath: "shop.css" }),
    edit("shop.html", "Show offer", "See the offer"),
    edit("shop.html", '"plain"', '"brand"'),
    edit("shop.html", '"quiet"', '"loud"'),
    edit("shop.css", ".plain { background: red }", ".brand { background: #0000ff }"),
    edit(
      "shop.css",
      "p {",
      ".loud { color: green; padding: var(--space-l); font-size: 1.2rem }\np {",
    ),
    { text: "That should be it." },
    edit("shop.css", "1.2rem", "1.25rem"),
    { text: "Now it is." },
  );
  await design.button("Send").click();
  await expect(transcript(page)).toContainText("Now it is.", SLOW);
  await expect(button(page, "Stop")).toBeHidden(SLOW);
  const told = model.messages().join("\n");
  expect(told).toContain("button “Show offer” at shop.html:6");
  expect(told).toContain("background-color: rgb(255, 0, 0) → the variable --brand");
  expect(told).toContain("color: rgb(128, 128, 128) → #008000");
  expect(told).toMatch(/heading “Teas” at shop.html:5\s+- Note: Say whose teas/);
  expect(told).toMatch(/My drawing[^]*Move this up/);
  expect(told).toContain("It has font-size: 19.2px.");
  const failure = transcript(page).getByRole("figure", { name: "Before" }).last();
  await expect(failure).toContainText(/^Before\s*It (has|says)/);
  const project = porthole.project;
  const reports = await porthole.request("proof.list", { project });
  expect(reports.map(({ before, last }) => [before?.ending, last?.ending])).toEqual([
    ["failed", "passed"],
    ["failed", "passed"],
  ]);
  await expect(panel.button("Design")).toHaveAttribute("aria-pressed", "false");

  // The user changes their mind, and the first try to send it fails.
  await porthole.request("job.dev", { project });
  await expect.poll(() => design.colorAt(10, 110)).toEqual(BLUE);
  await design.open();
  await design.select(20, 120, "See the offer");
  await design.field("Background").fill("red");
  const before = await proofsOf(porthole);
  await page.route("**/*", (route) =>
    route.request().postData()?.includes("session.send") ? route.abort() : route.fallback(),
  );
  await design.button("Send").click();
  await expect(design.root.getByRole("alert")).toContainText("Not sent", SLOW);
  await expectAccessible(page, "a failed send", ".browser-panel");
  expect(await proofsOf(porthole)).toEqual(before);
  await page.unrouteAll();
  model.reply(edit("shop.css", "#0000ff", "red"), { text: "It is red again." });
  await design.button("Send").click();
  await expect(transcript(page)).toContainText("It is red again.", SLOW);
  await expect(button(page, "Stop")).toBeHidden(SLOW);
  const after = await porthole.request("proof.list", { project });
  expect(after.map(({ last }) => last?.ending)).toEqual(["passed", "passed", "passed"]);
  expect((await proofsOf(porthole))["design-shop-button-1"]).toMatch(/to say "See the offer"$/);
});

test("a design becomes cards, and one on a card's page goes back to that card", async ({
  page,
  panel,
  design,
  board,
  model,
  porthole,
  openWindow,
}) => {
  test.slow();
  porthole.write(SHOP);
  porthole.commitProject();
  porthole.configure({ dev: "node server.mjs" });
  await openWindow();
  await porthole.request("job.dev", { project: porthole.project });
  await panel.expectTitle("Shop");
  await page.keyboard.press("ControlOrMeta+Shift+D");
  await design.select(250, 20, "Teas");
  await design.field("Note").fill("Never mind");
  await design.button("Discard all").click();
  await button(page, "Discard").click();
  await design.select(20, 120, "Show offer");
  await design.field("Background").fill("blue");
  await design.select(250, 20, "Teas");
  await expect(design.field("Note")).toHaveValue("");
  await design.field("Note").fill("Say whose teas");
  await design.button("Make 2 cards").click();
  await expect(page.getByText("Added 2 cards to the board.")).toBeVisible(SLOW);
  await expect.poll(() => design.colorAt(10, 110)).toEqual(RED);

  const cardsNow = async () =>
    (await porthole.request("board.list", { project: porthole.project })).cards;
  const cards = await cardsNow();
  expect(cards).toMatchObject([
    { attachments: [{ type: "pick" }, { type: "proof" }] },
    { title: "heading “Teas”: Say whose teas", attachments: [{ type: "pick" }] },
  ]);
  const { id: card = "", title = "" } = cards[0] ?? {};
  const script = [
    call("read", { filePath: "shop.css" }),
    edit("shop.css", "background: red", "background: blue"),
  ];
  scriptCards(model, { [title]: script });
  const proofsInReview = async () => {
    const { role, run } = (await cardsNow()).find(({ id }) => id === card) ?? {};
    return (
      role === "review" && run?.evidence?.proofs.map((it) => [it.steps.at(-1), it.last?.ending])
    );
  };
  await porthole.request("card.run", { card });
  const hasBlue = expect.stringContaining("rgb(0, 0, 255)");
  await expect.poll(proofsInReview, SLOW).toEqual([[hasBlue, "passed"]]);

  await board.show();
  await board.open(title);
  await board.button(/preview/i).click();
  await expect.poll(() => design.colorAt(10, 110), SLOW).toEqual(BLUE);
  await design.open();
  await design.select(20, 120, "Show offer");
  await expect(design.field("Background")).toHaveValue("#0000ff");
  await design.field("Background").fill("lime");
  script.push(edit("shop.css", "background: blue", "background: #0f0"));
  await design.button("Send").click();
  await expect(page.getByText("Sent to card #1.")).toBeVisible(SLOW);
  const hasLime = expect.stringContaining("rgb(0, 255, 0)");
  await expect.poll(proofsInReview, SLOW).toEqual([[hasLime, "passed"]]);
  expect(porthole.read("shop.css")).toContain("background: red");
});

test("a design that begins a chat leaves the draft in the message box", async ({
  page,
  panel,
  design,
  model,
  serve,
  openWindow,
}) => {
  await openWindow();
  await panel.open(`${await serve(SHOP)}/shop.html`, "Shop");
  await composer(page).fill("And then");
  await design.open();
  await design.select(250, 20, "Teas");
  await design.field("Note").fill("Say whose teas");
  model.reply({ text: "Noted." });
  await design.button("Send").click();
  await expect(transcript(page)).toContainText("Noted.");
  await expect(composer(page)).toHaveValue("And then");
});
