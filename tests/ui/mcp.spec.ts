import { resolve } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { button, call, expect, runCommand, send, test } from "./support/fixtures.ts";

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
  await button(page, "Remove").click();
  await expect(page.getByText(/Failed: /)).toBeHidden();
});

test("a server gets its variables, is named when it asks, and says which file defines it", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ ".mcp.json": '{ "mcpServers": { "theirs": { "command": "no-such" } } }' });
  await openWindow();
  await button(page, /^Trust/).click();
  await runCommand(page, "Settings: MCP");
  await page.getByLabel("Name").fill("all");
  await page.getByLabel("Command or URL").fill(`'${REFERENCE}' stdio`);
  await page.getByLabel("Environment variables").fill('export FLAVOUR="green tea"');
  await page.keyboard.press("Escape");
  await runCommand(page, "Settings: MCP");
  await button(page, "Add").click();
  await expect(page.getByText(/Ready, with \d+ tools/)).toBeVisible();
  await expect(page.getByText(/It is defined in .*\.mcp\.json/)).toBeVisible();
  await expect(button(page, "Remove theirs")).toBeHidden();
  await page.keyboard.press("Escape");

  model.reply(call("all_get-env", {}), { text: "Seen." });
  await send(page, "Which flavour?");
  await expect(page.getByText("Use the tool “get-env” of the MCP server “all”?")).toBeVisible();
  await expect(page.getByText("# No arguments")).toBeVisible();
  await expect(page.locator(".ask-why")).not.toHaveText(/^\*/);
  await button(page, /^Allow once/).click();
  await expect.poll(() => model.messages().at(-1)).toContain('"FLAVOUR": "green tea"');
});
