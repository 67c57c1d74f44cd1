import { expectAccessible } from "./support/accessible.ts";
import { button, expect, test } from "./support/fixtures.ts";

const SLOW = { timeout: 120_000 };

const SERVER = `require("http").createServer((request, response) => {
  const name = request.url === "/" ? "index.html" : request.url.slice(1);
  response.setHeader("content-type", name.endsWith(".js") ? "text/javascript" : "text/html");
  require("fs").readFile(name, (_, bytes) => response.end(bytes));
}).listen(8743, () => console.log("http://localhost:8743/"));`;

const CART = `function sum(items) {
  return items.reduce((all, item) => all + item.price * item.quantity, 0);
}
total.textContent = "$" + sum([{ price: 12, quantity: 2 }]);
`;

test("a failing proof is traced, bisected, and its hunk reverted", async ({
  page,
  porthole,
  openWindow,
}) => {
  test.slow();
  const steps = [{ action: "expect", selector: "#total", text: "$24" }];
  porthole.configure({ dev: "node server.cjs" });
  porthole.write({
    "server.cjs": SERVER,
    "index.html": "<h1 id=total></h1><script src=cart.js></script>",
    "cart.js": CART,
    ".porthole/proofs/total.json": JSON.stringify({ url: "http://localhost:8743/", steps }),
  });
  porthole.commitProject();
  porthole.write({ "cart.js": CART.replace(" * ", " + ") });
  porthole.git("commit", "-qam", "Simplify the sum");
  await openWindow();
  await button(page, "Proofs").click();
  await button(page, "Replay all").click();

  const proof = page.getByRole("article", { name: "Proof total" });
  await button(page, "Why is this value here?").click(SLOW);
  await expect(proof).toContainText("Written at cart.js:4", SLOW);
  await expect(proof).toContainText("returned this value");
  await expectAccessible(page, "a trace");

  await button(page, "When did it break?").click();
  await expect(button(page, "Stop")).toBeVisible();
  await button(page, "Revert this").waitFor(SLOW);
  await expect(proof.locator("strong", { hasText: "Simplify the sum" })).toBeVisible();
  await expectAccessible(page, "a bisect");
  await button(page, "Revert this").click();
  await page.getByRole("dialog").getByRole("button", { name: "Revert" }).click();
  await expect(proof.getByText("passes", { exact: true })).toBeVisible(SLOW);
  expect(porthole.read("cart.js")).toBe(CART);
});
