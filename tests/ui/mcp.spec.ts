import { resolve } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { button, expect, runCommand, test } from "./support/fixtures.ts";

const REFERENCE = resolve(import.meta.dirname, "../../node_modules/.bin/mcp-server-everything");

test("servers are added, show their state and log, and are removed", async ({
  page,
  openWindow,
}) => {
  await openWindow();
  await runCommand(page, "Settings: MCP");
  for (const [name, target] of [
    ["all", `'${REFERENCE}' stdio`],
    ["gone", "no-such-server"],
  ] as const) {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Command or URL").fill(target);
    await button(page, "Add").click();
    await expect(button(page, `Remove ${name}`)).toBeVisible();
  }
  await expect(page.getByText(/Ready, with \d+ tools/)).toBeVisible();
  await expect(page.getByText(/Failed: .*no-such-server/)).toBeVisible();
  await page.getByText("Tools and log").first().click();
  await expect(page.getByText("all_echo")).toBeVisible();
  await expectAccessible(page, "MCP servers", "dialog[open]");

  await button(page, "Remove gone").click();
  await expect(page.getByText(/Failed: /)).toBeHidden();
});
