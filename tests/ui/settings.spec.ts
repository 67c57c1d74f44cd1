import { button, expect, runCommand, test } from "./support/fixtures.ts";

test("the rules page says which rule decides a command", async ({ page, openWindow }) => {
  await openWindow();
  await runCommand(page, "rules");
  const explainer = page.getByRole("region", { name: "Which rule decides?" });
  await explainer.getByLabel("Command, path or origin").fill("ls && git push origin main");
  await page.getByRole("radio", { name: /^Auto-all/ }).click();
  await expect(explainer).toContainText("auto-all");
  await expect(explainer.getByRole("status")).toHaveText("It runs without approval.");

  const form = page.getByRole("form", { name: "New rule" });
  await form.getByLabel("Pattern").fill("git push *");
  await form.getByLabel("Answer").selectOption("deny");

  // What is typed on one page is still there after a look at another.
  await page.getByRole("tab", { name: "Models" }).click();
  await page.getByRole("combobox", { name: "Provider" }).selectOption("Another server");
  await page.getByLabel("Base URL").fill("http://localhost:8000/v1");
  await page.keyboard.press("Escape");
  await runCommand(page, "rules");
  await page.getByRole("tab", { name: "Models" }).click();
  await expect(page.getByLabel("Base URL")).toHaveValue("http://localhost:8000/v1");
  await page.getByRole("tab", { name: "Rules" }).click();
  await expect(form.getByLabel("Pattern")).toHaveValue("git push *");
  await button(page, "Add the rule").click();
  await expect(explainer.getByRole("status")).toHaveText("It is denied.");
  await expect(explainer).toContainText(/git push \*.*porthole\.json/);

  await button(page, "Remove the rule bash git push *").click();
  await expect(explainer.getByRole("status")).toHaveText("It runs without approval.");
});

test("a project's looser settings wait for trust, which can be withdrawn", async ({
  page,
  porthole,
  openWindow,
}) => {
  porthole.write({ "porthole.json": JSON.stringify({ approval: "auto-all" }) });
  await openWindow();
  await expect(page.getByRole("status").filter({ hasText: "Do you trust" })).toContainText(
    "auto-all",
  );
  await expect(button(page, "Approvals: Auto-edit")).toBeVisible();

  await button(page, "Trust these settings").click();
  await expect(button(page, "Approvals: Auto-all")).toBeVisible();

  await runCommand(page, "rules");
  await button(page, "Revoke trust").click();
  await button(page, "Close").click();
  await expect(button(page, "Approvals: Auto-edit")).toBeVisible();
});
