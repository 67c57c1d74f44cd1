import { existsSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expectAccessible, expectAccessibleDialog } from "./support/accessible.ts";
import { SLOW, test } from "./support/board.ts";
import { button, call, expect } from "./support/fixtures.ts";
import { MODEL, ScriptedModel } from "./support/model.ts";

/** Its one field fills the page, and what is entered there goes into the address. */
const SERVER = `
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
createServer((_, response) => {
  const greeting = readFileSync("greeting.txt", "utf8").trim();
  response.setHeader("content-type", "text/html");
  response.end(\`<title>\${greeting}</title><link rel="icon" href="data:,"><h1>\${greeting}</h1>
    <form><input name="\${greeting}" style="width: 100%; height: 80vh"></form>\`);
}).listen(4870, () => console.log("Listening on http://localhost:4870"));
`;

function greet(from: string, to: string) {
  return call("edit", { filePath: "greeting.txt", oldString: from, newString: to });
}

function fact(attempt: Locator, name: string) {
  return attempt.locator(".attempt-facts > div", { hasText: name }).locator("dd");
}

test("three attempts are compared live, one is sent back and kept, and the rest are cleaned away", async ({
  page,
  board,
  model,
  porthole,
  openWindow,
}) => {
  test.setTimeout(300_000);
  const rival = await ScriptedModel.start();
  const { local } = rival.config.provider;
  const priced = { ...local.models[MODEL], cost: { input: 10, output: 10 } };
  porthole.configure({
    provider: { ...model.config.provider, rival: { ...local, models: { [MODEL]: priced } } },
    dev: "node server.mjs",
  });
  porthole.write({ "server.mjs": SERVER, "greeting.txt": "Hello\n" });
  porthole.commitProject();
  const read = call("read", { filePath: "greeting.txt" });
  const asking = call("bash", { command: "echo fetched", network: true });
  rival.reply(read, greet("Hello", "Howdy"), { text: "Done." });
  const title = "Greet warmly";
  await openWindow();
  await board.add({ title, choices: { gate: "grep -v Hello greeting.txt" } });
  await board.show();

  await board.open(title);
  await page.keyboard.press("Control+Alt+A");
  const dialog = page.getByRole("dialog");
  await dialog
    .getByRole("group", { name: "Attempt B" })
    .getByLabel("Model")
    .selectOption("rival/coder");
  await button(page, "Add an attempt").click();
  await expectAccessible(page, "the choice of attempts", "dialog[open]");
  await button(page, "Start 3 attempts").dblclick();
  const attempt = (letter: string) => page.getByRole("region", { name: `Attempt ${letter}` });
  const [a, b, c] = [attempt("A"), attempt("B"), attempt("C")];
  const act = (on: Locator, name: string) => on.getByRole("button", { name, exact: true }).click();

  // A and C share a model, so C is stopped before that has a script.
  await expect.poll(() => model.requests.length, SLOW).toBe(2);
  await act(c, "Stop");
  await expect(c).toContainText("Stopped");
  model.reply(asking, read, greet("Hello", "Welcome"), { text: "Done." });
  await a.getByRole("button", { name: /^Allow once/ }).click();
  for (const one of [a, b]) await expect(fact(one, "Gate")).toHaveText("Passed", SLOW);
  await expect(fact(a, "Cost")).toHaveText("Unknown");
  await expect(fact(b, "Cost")).toHaveText("$0.54");
  await expect(page.getByText("Total: $0.54 + unknown")).toBeVisible();

  for (const [one, greeting] of [
    [a, "Welcome"],
    [b, "Howdy"],
  ] as const) {
    await expect(one.getByRole("img", { name: greeting })).toBeVisible(SLOW);
    await one.locator(".page-input").click();
    await page.keyboard.type("tea\n");
    await expect(one.getByLabel("Address of")).toHaveValue(`localhost:4870/?${greeting}=tea`);
  }
  await expectAccessible(page, "the pages of attempts");
  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(a).toContainText("Welcome");
  await expect(b).toContainText("Howdy");
  await expectAccessible(page, "the changes of attempts");

  rival.reply(greet("Howdy", "Greetings"), { text: "More formal now." });
  await act(b, "Ask for changes");
  await b.getByLabel("What should change").fill("Too casual");
  await act(b, "Send back");
  await act(b, "Chat");
  await expect(board.side).toContainText("More formal now.", SLOW);
  await expect(b).toContainText("Checks pass", SLOW);
  expect(model.messages().join()).not.toContain("Too casual");
  await board.button("Close").click();

  await button(page, "Back to the board").click();
  await expect(board.titles("Review")).toHaveText([title]);
  await expect(page.getByRole("article")).toHaveCount(1);
  await expectAccessible(page, "a card with attempts");
  const list = () => porthole.request("board.list", { project: porthole.project });
  const { attempts } = await list();

  // A restart ends the servers, and the comparison starts those of finished attempts again.
  await porthole.stop();
  await porthole.start();
  await page.goto(porthole.url);
  await board.show();
  await act(board.card(title), "Compare");
  await expect(b.getByRole("img", { name: "Greetings" })).toBeVisible(SLOW);
  await expect(a.getByRole("img", { name: "Welcome" })).toBeVisible(SLOW);
  const dropped = (await list()).attempts[0]?.run.url ?? "";
  expect(await (await fetch(dropped)).text()).toContain("Welcome");

  model.reply({ text: "Looking", more: never() });
  await act(c, "Resume");
  await expect(c).toContainText("Thinking", SLOW);
  await act(b, "Keep…");
  await expectAccessibleDialog(page, /A local\/coder, with 1 changed file.*C .*is stopped/);
  await act(b, "Keep…");
  await button(page, "Keep it").dblclick();
  await expect(board.side).toContainText("More formal now.");
  await expect.poll(async () => (await list()).attempts, SLOW).toEqual([]);
  expect(attempts.map(({ run }) => existsSync(run.worktree ?? ""))).toEqual([false, true, false]);
  expect(porthole.git("branch", "--format=%(refname:short)")).toBe(
    "main\nporthole/1b-greet-warmly\n",
  );
  await expect(fetch(dropped)).rejects.toThrow();
  await expect(board.card(title)).toContainText("$0.90 + unknown");

  await board.button("Merge").click();
  await expect(board.titles("Done")).toHaveText([title], SLOW);
  expect(porthole.read("greeting.txt")).toBe("Greetings\n");
  rival.stop();
});

async function* never(): AsyncIterable<string> {
  yield await new Promise<string>(() => undefined);
}
