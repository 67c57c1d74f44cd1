import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import { button, expect, runCommand, runTurn, test } from "./support/fixtures.ts";

test("the user's own set-up is offered once, and can be switched off again", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  for (const [agent, file, text] of [
    ["claude", "CLAUDE.md", "Answer in haiku."],
    ["codex", "AGENTS.md", "Answer in prose."],
  ]) {
    mkdirSync(join(porthole.root, agent));
    writeFileSync(join(porthole.root, agent, file), text);
  }
  await openWindow();
  const offer = page.getByRole("status").filter({ hasText: "set up for other agents" });
  await expect(offer).toContainText("1 instruction file");
  await expectAccessible(page, "The offer to import");
  await offer.getByRole("checkbox", { name: /Codex/ }).uncheck();
  await button(page, "Use them").click();
  await expect(offer).toBeHidden();

  model.reply({ text: "One." }, { text: "Two." });
  await runTurn(page, "Hello", "One.");
  expect(JSON.stringify(model.requests[0])).toContain("haiku");
  expect(JSON.stringify(model.requests[0])).not.toContain("in prose");

  await runCommand(page, "settings import");
  const claude = page.getByRole("checkbox", { name: /Claude Code/ });
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(claude).toBeChecked();
  await claude.click();
  await expect(claude).not.toBeChecked();
  await button(page, "Close").click();
  await runTurn(page, "Again", "Two.");
  expect(JSON.stringify(model.requests.at(-1))).not.toContain("haiku");
});
