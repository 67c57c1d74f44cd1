import fs from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { scriptCards, SLOW, test } from "./support/board.ts";
import { button, call, expect, send, transcript } from "./support/fixtures.ts";
import { pod } from "./support/pod.ts";

test("a chat says where it runs, and what becomes of the connection", async ({
  page,
  porthole,
  model,
  openWindow,
}) => {
  const web = pod(porthole, "web-0");
  const path = join(porthole.root, "there");
  fs.mkdirSync(path);
  porthole.configure({ workspace: { ...web.settings, path } });
  web.goDown();
  await openWindow();
  const badge = page.getByTitle("Files and commands are on pod web-0");
  await expect(badge).toContainText("not connected");
  await expect(page.getByText(/Cannot reach pod web-0.*not found/)).toBeVisible();
  await expectAccessible(page, "a workspace that cannot be reached");

  web.comeUp();
  await expect(async () => {
    await button(page, "Try again")
      .click({ timeout: 1000 })
      .catch(() => undefined);
    await expect(badge).toHaveText("pod web-0", { timeout: 3000 });
  }).toPass();
  const command = "echo on $POD | tee began; until [ -e go ]; do sleep 0.05; done";
  model.reply(call("bash", { command }), { text: "It ran." });
  await send(page, "Run it");
  await expect.poll(() => fs.existsSync(join(path, "began"))).toBe(true);
  web.goDown();
  web.cut();
  await expect(badge).toContainText("reconnecting");
  await expectAccessible(page, "reconnecting");
  fs.writeFileSync(join(path, "go"), "");
  web.comeUp();
  await expect(transcript(page)).toContainText("It ran.");
  await expect(badge).toHaveText("pod web-0");
  expect(porthole.read("began")).toBeUndefined();
});

test("a card names its workspace, and a board spreads the rest", async ({
  page,
  porthole,
  model,
  board,
  openWindow,
}) => {
  const [north, south] = ["north", "south"].map((name) => pod(porthole, name).settings);
  porthole.write({ "README.md": "Tea" });
  porthole.commitProject();
  porthole.configure({ workspaces: { north, south } });
  const note = call("bash", { command: "echo $POD >$POD.txt" });
  scriptCards(model, { Named: [note], Spread: [note] });
  await openWindow();
  await expect(page.getByTitle("Files and commands are on this machine")).toHaveText("Local");
  await board.show();

  await button(page, "New card").click();
  await board.side.getByRole("textbox", { name: "Title" }).fill("Named");
  await board.side.getByRole("combobox", { name: "Workspace" }).selectOption("north");
  await board.button("Add the card").click();
  await board.card("Named").getByRole("button", { name: "Start" }).click();
  await button(page, /^Board: /).click();
  await page.getByRole("menuitem", { name: "Board settings…" }).click();
  await page.getByRole("checkbox", { name: "south (pod south)" }).click();
  await expect(page.getByRole("checkbox", { name: "south (pod south)" })).toBeChecked();
  await expectAccessible(page, "the board's workspaces");
  await button(page, "Done").click();
  await board.add({ title: "Spread" });
  await board.card("Spread").getByRole("button", { name: "Start" }).click();

  await expect(board.titles("Review")).toHaveCount(2, SLOW);
  await expect(board.card("Named")).toContainText("pod north");
  await expect(board.card("Spread")).toContainText("pod south");
  expect(porthole.git("show", "porthole/2-spread:south.txt")).toBe("south\n");
});
