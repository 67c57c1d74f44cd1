import { existsSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { expect, button, call, runTurn } from "./support/fixtures.ts";
import { SLOW, test } from "./support/board.ts";

const URL = "http://localhost:8751/";

const SERVER = `const fs = require("fs");
require("http").createServer((request, response) => {
  if (request.method === "POST") {
    fs.appendFileSync("orders.log", "order\\n");
    return response.end("24");
  }
  if (request.url === "/other.html") fs.writeFileSync("stray.log", "");
  response.setHeader("content-type", request.url === "/" ? "text/html" : "text/javascript");
  fs.readFile(request.url === "/" ? "index.html" : "cart.js", (_, bytes) => response.end(bytes));
}).listen(8751, () => console.log("${URL}"));`;

const PAGE = `<h1>Tea shop</h1><button>Order</button><p id=paid></p><p id=code></p>
<script src=cart.js></script>`;

const CART = `code.textContent = Math.random() + new Date().toISOString();
document.querySelector("button").onclick = async () => {
  const response = await fetch("/orders", { method: "POST" });
  paid.textContent = "Paid $" + Number(await response.text()).toFixed(2);
};
`;

function edit(filePath: string, oldString: string, newString: string) {
  return [call("read", { filePath }), call("edit", { filePath, oldString, newString })];
}

test("a side effect of a turn or a card is shown with its hunk, and the agent is told", async ({
  page,
  model,
  porthole,
  board,
  serve,
  openWindow,
}) => {
  test.slow();
  const permission = { edit: "allow", browser: "allow" };
  porthole.configure({ services: { dev: { command: "node server.cjs", port: 8751 } }, permission });
  porthole.write({ "server.cjs": SERVER, "index.html": PAGE, "cart.js": CART });
  porthole.write({ ".gitignore": "*.log" });
  porthole.commitProject();
  await openWindow();
  model.reply(
    call("browser", { action: "open", url: URL }),
    call("browser", { action: "click", selector: "button" }),
    ...edit("index.html", "Tea shop", "Tea house"),
    ...edit("cart.js", "toFixed(2)", "toFixed(0)"),
    { text: "Renamed." },
  );
  await runTurn(page, "Give the shop a cosier name", "Renamed.");

  const found = page.getByRole("region", { name: "What else changed" });
  await expect(found).toContainText('The text "Paid $24.00" says something else', SLOW);
  await expect(found).toContainText("toFixed(0)");
  await expect(found).not.toContainText("Tea house");
  await expect(found.getByRole("img", { name: /^The page (before|after)$/ })).toHaveCount(2);
  await expectAccessible(page, "a side effect");

  model.reply(...edit("cart.js", "toFixed(0)", "toFixed(2)"), { text: "Restored." });
  await button(page, "Ask for a fix").click();
  await page.keyboard.press("Enter");
  await expect(page.getByText("Restored.")).toBeVisible();
  expect(model.messages().join()).toContain('Before: "Paid $24.00". Now: "Paid $24".');

  const otherApp = await serve({ "other.html": "<h1>Another app</h1>" });
  model.reply(call("browser", { action: "open", url: `${otherApp}/other.html` }), {
    text: "Seen.",
  });
  await runTurn(page, "Look at the other app", "Seen.");

  model.reply(...edit("cart.js", "toFixed(2)", "toFixed(3)"), { text: "Tidied." });
  const card = await board.add({ title: "Tidy the code" });
  await porthole.request("card.run", { card: card.id });
  await board.show();
  await expect(board.titles("Review")).toHaveCount(1, SLOW);
  await board.open("Tidy the code");
  await expect(found).toContainText("Paid $24.000");
  expect(porthole.read("orders.log")).toBe("order\n");
  const { cards } = await porthole.request("board.list", { project: porthole.project });
  const worktree = cards[0]?.run.worktree;
  const has = (name: string) => existsSync(join(worktree ?? "", name));
  expect([has("server.cjs"), has("stray.log")], "another app's page is not replayed").toEqual([
    true,
    false,
  ]);
});
