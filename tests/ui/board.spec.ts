import { EventEmitter, once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { scriptCards, SLOW, test } from "./support/board.ts";
import { button, call, expect, showTab } from "./support/fixtures.ts";

const CHANGES = [
  { title: "Greet the spring", filePath: "src/App.tsx", from: "Winter teas", to: "Spring teas" },
  { title: "Rename the cart", filePath: "src/cart/Cart.tsx", from: "Your cart", to: "Your basket" },
  { title: "Warm the buttons", filePath: "src/styles.css", from: "#2f4a38", to: "#9c3d1c" },
];

function write(filePath: string, content: string) {
  return call("write", { filePath, content });
}

test("three tea-shop cards go from Backlog to Done at once, each with its own server and page", async ({
  page,
  board,
  panel,
  model,
  porthole,
  openWindow,
}) => {
  test.setTimeout(480_000);
  porthole.readyTeaShopForCards();
  const signals = new EventEmitter();
  const released = once(signals, "release");
  async function* whenReleased() {
    await released;
    yield "Done.";
  }
  const scripts = CHANGES.map(({ title, filePath, from, to }) => [
    title,
    [
      call("read", { filePath }),
      call("edit", { filePath, oldString: from, newString: to }),
      { more: whenReleased() },
    ],
  ]);
  scriptCards(model, Object.fromEntries(scripts));
  await openWindow();
  await board.show();

  for (const { title } of CHANGES) {
    await button(page, "New card").click();
    await board.side.getByLabel("Title").fill(title);
    await board.side.getByLabel("Gate").fill("node_modules/.bin/tsc");
    await board.button("Add the card").click();
    await expect(board.card(title)).toBeVisible();
  }
  for (const { title } of CHANGES) await board.drag(title, board.column("Running"));
  await expect.poll(() => model.requests.length, SLOW).toBe(9);
  await expect(page.getByText("3 of 3 agents busy")).toBeVisible();

  const { cards } = await porthole.request("board.list", { project: porthole.project });
  expect(new Set(cards.map(({ run }) => run.url)).size).toBe(3);
  for (const { title, run } of cards) {
    for (const change of CHANGES) {
      const served = async () => (await fetch(new URL(change.filePath, run.url ?? ""))).text();
      await expect.poll(served).toContain(change.title === title ? change.to : change.from);
    }
  }
  signals.emit("release");
  await expect(board.column("Review").getByText("Checks pass")).toHaveCount(3, SLOW);
  await expect(button(page, "Board 3 to review")).toBeVisible();

  await board.open("Greet the spring");
  await board.button(/^Changed: h1 at src\/App\.tsx:\d+/).click();
  const hunk = page.getByRole("dialog", { name: "What changed h1" });
  await expect(hunk).toContainText("Spring teas");
  await expect(hunk).not.toContainText("left as it was");
  await hunk.getByRole("button", { name: "Close" }).click();

  for (const { title, run } of cards) {
    await board.open(title);
    await expect(board.side).toContainText("No new console errors");
    const shot = (name: string) => board.side.getByRole("img", { name }).getAttribute("src");
    expect(await shot("The page before")).not.toBe(await shot("The page after"));
    await board.button("Open preview").click();
    await expect(panel.address).toHaveValue(`localhost:${run.port}`);
    await panel.expectTitle("Tea Shop");
    await button(page, "Back to the board").click();
  }
  await board.button("Open preview").click();
  panel.outsideUrl = cards.at(-1)?.run.url ?? undefined;
  await panel.button("Pick").click();
  await panel.click("h1");
  await expect(board.side.getByLabel("What should change")).toHaveValue(/At src\/App\.tsx:\d+/);
  await board.button("Cancel").click();
  await button(page, "Back to the board").click();
  await expectAccessible(page, "the board and a card's evidence");

  await button(page, "Rehearse").click();
  await expect(board.side).toContainText("They work together", SLOW);
  expect(porthole.git("log", "--format=%s")).toBe("Begin\n");

  // One at a time, or a card that leaves would move the next from under the mouse.
  for (const [merged, { title }] of CHANGES.entries()) {
    await board.drag(title, board.column("Done"));
    await expect(board.column("Done").getByText("Merged")).toHaveCount(merged + 1, SLOW);
  }
  for (const { filePath, to } of CHANGES) expect(porthole.read(filePath)).toContain(to);
});

test("an approval is answered on the card, a budget is raised, and a line comment sends it back", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "README.md": "Tea\n" });
  porthole.commitProject();
  scriptCards(model, {
    "List the teas": [
      call("bash", { command: "echo fetched", network: true }),
      write("teas.txt", "Sencha\nAsam\n"),
      { text: "Listed." },
      call("edit", { filePath: "teas.txt", oldString: "Asam", newString: "Assam" }),
      { text: "Spelled anew." },
    ],
  });
  await openWindow();
  await board.add({ title: "List the teas", choices: { maxSteps: 2 } });
  await board.show();
  const card = board.card("List the teas");
  await card.getByRole("button", { name: "Start" }).click();

  await expect(card).toContainText("echo fetched");
  await expect(button(page, "Board 1 waiting")).toBeVisible();
  await card.getByRole("button", { name: "Allow" }).click();
  await expect(card).toContainText("Over budget");
  await board.open("List the teas");
  await board.side.getByLabel("Max steps").fill("20");
  await board.button("Raise the budget and resume").click();
  await expect(board.side).toContainText("Collected by Porthole from commit");

  await showTab(page, "Changes");
  await board.button("Comment on line 2").click();
  await page.keyboard.type("It has a double s");
  await board.button("Ask for changes (1)").click();
  await board.button("Send back with 1 comment").click();
  await expect(await showTab(page, "Chat")).toContainText("Spelled anew.");
  expect(model.messages().join("\n")).toMatch(/teas\.txt.*2[^]*It has a double s/);
  await expect(await showTab(page, "Comments")).toContainText("teas.txt:2");

  await board.button("Merge").click();
  await expect(board.titles("Done")).toHaveText(["List the teas"]);
  expect(porthole.read("teas.txt")).toBe("Sencha\nAssam\n");
});

test("a card whose gate never passes merges only after a question", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "README.md": "Tea\n" });
  porthole.commitProject();
  scriptCards(model, { "Add prices": [write("prices.txt", "7\n")] });
  await openWindow();
  await board.add({ title: "Add prices", choices: { gate: "echo too dear; false" } });
  await board.show();
  await board.drag("Add prices", board.column("Running"));
  await expect(board.titles("Review")).toHaveText(["Add prices"], SLOW);
  await board.open("Add prices");
  await expect(board.side.getByRole("group", { name: "Output" })).toContainText("too dear");

  await board.button("Merge").click();
  await expect(page.getByRole("dialog")).toContainText("ended with exit 1");
  await button(page, "Cancel").click();
  expect(porthole.read("prices.txt")).toBeUndefined();

  await board.button("Merge").click();
  await button(page, "Merge anyway").click();
  await expect(board.titles("Done")).toHaveText(["Add prices"]);
  expect(porthole.read("prices.txt")).toBe("7\n");
});

test("a rehearsal finds a conflict, and the agent is handed it", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "name.txt": "Tea\n" });
  porthole.commitProject();
  const read = call("read", { filePath: "name.txt" });
  scriptCards(model, {
    "Say hot": [read, write("name.txt", "Hot tea\n")],
    "Say green": [
      ...[read, write("name.txt", "Green tea\n"), { text: "It is green." }],
      ...[read, write("name.txt", "Hot green tea\n"), { text: "It is both." }],
    ],
  });
  await openWindow();
  await board.show();
  for (const title of ["Say hot", "Say green"]) {
    await board.add({ title });
    await board.drag(title, board.column("Running"));
    await expect(board.column("Review")).toContainText(title);
  }
  await button(page, "Rehearse").click();
  await expect(board.side).toContainText("#1 and #2 fail together");
  await expect(board.side).toContainText("name.txt");

  await board.drag("Say hot", board.column("Done"));
  await expect(board.titles("Done")).toHaveText(["Say hot"]);
  await board.drag("Say green", board.column("Done"));
  await board.button("Resolve with the agent").click();
  await expect(board.card("Say green")).not.toContainText("Conflict");
  await expect(board.titles("Review")).toHaveText(["Say green"]);
  await expect(board.side).toContainText("It is both.");
  await board.button("Merge").click();
  await expect(board.titles("Done")).toHaveCount(2);
  expect(porthole.read("name.txt")).toBe("Hot green tea\n");
});

test("a failing set-up command is told on the card, which goes on once it is fixed", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "README.md": "Tea\n" });
  porthole.commitProject();
  porthole.configure({ kanban: { setup: "echo no kettle; exit 3" } });
  scriptCards(model, { "Boil water": [write("water.txt", "hot\n")] });
  await openWindow();
  await board.add({ title: "Boil water" });
  await board.show();
  await board.open("Boil water");
  await board.button("Start").click();
  await expect(board.side.getByRole("alert")).toContainText("no kettle");

  porthole.configure({ kanban: { setup: "true" } });
  await board.button(/^(Resume|Start)$/).click();
  await expect(board.titles("Review")).toHaveText(["Boil water"]);

  await board.button("Actions for the card").click();
  await page.getByRole("menuitem", { name: "Discard the work…" }).click();
  await button(page, "Discard").click();
  await expect(board.titles("Backlog")).toHaveText(["Boil water"]);
  expect(porthole.git("branch", "--format=%(refname:short)")).toBe("main\n");
});

test("a card that Porthole closed on goes on afterwards, and its pull request is opened", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  const address = "https://example.com/shop/pull/7";
  porthole.write({ ".gitignore": "bin\n", "bin/gh": `#!/bin/sh\necho ${address}\n` });
  chmodSync(join(porthole.project, "bin/gh"), 0o755);
  const environment = { PATH: [join(porthole.project, "bin"), process.env.PATH].join(delimiter) };
  porthole.commitProject();
  const origin = join(porthole.home, "origin.git");
  porthole.git("clone", "--quiet", "--bare", ".", origin);
  porthole.git("remote", "add", "origin", origin);
  const ask = call("bash", { command: "echo fetched", network: true });
  scriptCards(model, { "Boil water": [write("water.txt", "hot\n"), ask] });
  await openWindow(environment);
  await board.add({ title: "Boil water" });
  await board.show();
  await board.drag("Boil water", board.column("Running"));
  await expect(board.card("Boil water")).toContainText("Waiting for you");

  await porthole.stop();
  await porthole.start(environment);
  await page.goto(porthole.url);
  await board.open("Boil water");
  await board.button("Resume").click();
  await expect(board.titles("Review")).toHaveText(["Boil water"]);

  await board.button("Actions for the card").click();
  await page.getByRole("menuitem", { name: "Open a pull request…" }).click();
  await button(page, "Push and open").click();
  await expect(board.side.getByRole("link", { name: address })).toBeVisible();
  expect(porthole.git("-C", origin, "log", "--all", "--name-only")).toContain("water.txt");
});

test("a rehearsal names the cards that clash, and evidence says when it is out of date", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "README.md": "Tea\n" });
  porthole.commitProject();
  porthole.configure({ gate: "[ ! -f milk ] || [ ! -f lemon ] || ! echo The milk curdles" });
  const files = { "Add milk": "milk", "Add lemon": "lemon", "Add a cup": "cup" };
  const scripts = Object.entries(files).map(([title, file]) => [title, [write(file, "1\n")]]);
  scriptCards(model, Object.fromEntries(scripts));
  await openWindow();
  await board.show();
  const ids = [];
  for (const title of Object.keys(files)) {
    const { id } = await board.add({ title });
    await porthole.request("card.run", { card: id });
    await expect(board.card(title)).toContainText("Checks pass", SLOW);
    ids.push(id);
  }
  await button(page, "Rehearse").click();
  await expect(board.side).toContainText("#1 and #2 fail together", SLOW);
  await expect(board.side).toContainText("The milk curdles");
  await expect(board.side.getByRole("listitem").filter({ hasText: "#3" })).toContainText("Cleared");
  await expect(board.card("Add lemon")).toContainText("#1 and #2 fail together");
  await expectAccessible(page, "a rehearsal with a clash");

  const fields = { choices: { gate: "test -f saucer" } };
  await porthole.request("card.update", { card: ids.at(-1) ?? "", fields });
  await expect(board.card("Add a cup")).toContainText("Evidence is out of date");
  await board.open("Add a cup");
  await expect(board.side).toContainText("The card’s gate has changed since.");

  const { cards } = await porthole.request("board.list", { project: porthole.project });
  const worktree = cards.find(({ title }) => title === "Add milk")?.run.worktree;
  writeFileSync(`${worktree}/milk`, "Edited by hand\n");
  await board.open("Add milk");
  await expect(board.card("Add milk")).toContainText("Evidence is out of date");
});

test("a card that breaks the app's server is marked, and one that was stopped first is not", async ({
  board,
  model,
  porthole,
  openWindow,
}) => {
  const server = `require("node:http").createServer((_, response) => response.end("Tea"))
    .listen(4871, () => console.log("Listening on http://localhost:4871"));`;
  porthole.write({ "server.cjs": server });
  porthole.commitProject();
  porthole.configure({ dev: "node server.cjs", gate: "true" });
  const title = "Tidy the server";
  const read = call("read", { filePath: "server.cjs" });
  const slow = "Start slowly";
  scriptCards(model, {
    [title]: [read, write("server.cjs", "throw new Error('No kettle');\n")],
    [slow]: [read, write("server.cjs", `setTimeout(() => { ${server} }, 600_000);`)],
  });
  await openWindow();
  await board.show();
  const { id } = await board.add({ title });
  await porthole.request("card.run", { card: id });

  await expect(board.card(title)).toContainText("Its page did not open", SLOW);
  await expect(board.card(title).locator(".tile-picture")).toHaveCount(0);
  await board.open(title);
  await expect(board.side).toContainText("The page did not open after the work");
  await expect(board.side).toContainText("No kettle");

  const card = (await board.add({ title: slow })).id;
  await porthole.request("card.run", { card });
  await expect(board.card(slow)).toContainText(/Looking at the page(?! as it is)/, SLOW);
  await porthole.request("card.stop", { card });
  await board.open(slow);
  await expect(board.side).toContainText("The card was stopped first");
  await expect(board.side).not.toContainText("did not open");
  await expect(board.card(slow)).not.toContainText("did not open");
});

test("a card that breaks Vite's config is marked, though the running Vite goes on", async ({
  board,
  model,
  porthole,
  openWindow,
}) => {
  porthole.readyTeaShopForCards();
  const [title, filePath] = ["Tidy the config", "vite.config.ts"];
  const edit = call("edit", { filePath, oldString: "react()", newString: "react(" });
  scriptCards(model, { [title]: [call("read", { filePath }), edit] });
  await openWindow();
  await board.show();
  await porthole.request("card.run", { card: (await board.add({ title })).id });

  await expect(board.card(title)).toContainText("Its page did not open", SLOW);
  await board.open(title);
  await expect(board.side).toContainText("vite.config.ts");
});
