import type { Page } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { button, call, expect, send, showTab, test, transcript } from "./support/fixtures.ts";

async function chooseMode(page: Page, name: RegExp) {
  await button(page, /^Mode:/).click();
  await page.getByRole("menuitemradio", { name }).or(page.getByRole("menuitem", { name })).click();
}

test("a plan is edited and accepted, and its steps become todos", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const filePath = ".porthole/plans/tea.md";
  model.reply(
    call("write", { filePath, content: "# Tea\n\n1. Boil the water\n2. Steep the leaves\n" }),
    call("plan_exit", { filePath }),
    { text: "On it." },
  );
  await openWindow();
  await chooseMode(page, /^Plan/);
  await send(page, "Plan the tea");
  await expect(page.getByText("Carry out this plan?")).toBeVisible();
  await expectAccessible(page, "a plan");
  await button(page, /^Edit/).click();
  await page.getByRole("textbox", { name: "The plan" }).fill("1. Boil the water\n2. Warm the cups");
  await button(page, /^Accept/)
    .first()
    .click();

  await expect(await showTab(page, "Plan")).toContainText("Warm the cups");
  await expect(button(page, /^Mode:/)).toContainText("Edit");
  expect(porthole.read(filePath)).toContain("Warm the cups");
});

test.describe("a plan with risks", () => {
  const filePath = ".porthole/plans/tea.md";
  const content = "# Tea\n\n## Steps\n\n1. Boil\n2. Steep\n\n## Risks\n\n1. Scalding\n";

  test.beforeEach(async ({ page, model, openWindow }) => {
    model.reply(call("write", { filePath, content }), call("plan_exit", { filePath }));
    await openWindow();
    await chooseMode(page, /^Plan/);
    await send(page, "Plan the tea");
    await expect(page.getByText("Carry out this plan?")).toBeVisible();
  });

  test("goes back with its edit when changes are asked for", async ({ page, model }) => {
    let refusal = "";
    model.reply((lastMessage) => {
      refusal = lastMessage;
      return { text: "I will revise it." };
    });
    await button(page, "Edit").click();
    await page.getByRole("textbox", { name: "The plan" }).fill("1. Boil\n2. Warm the cups");
    await button(page, "Ask for changes").click();
    await page.getByLabel("Why you refuse").fill("Add milk");
    await page.keyboard.press("Enter");
    await expect(transcript(page)).toContainText("I will revise it.");
    expect(refusal).toContain("Add milk");
    expect(refusal).toContain("1. Boil\n2. Warm the cups");
  });

  test("makes cards of its steps only", async ({ page, model, porthole }) => {
    model.reply({ text: "They are on the board." });
    await button(page, "Make cards").click();
    await expect(transcript(page)).toContainText("They are on the board.");
    const { cards } = await porthole.request("board.list", { project: porthole.project });
    expect(cards.map(({ title }) => title)).toEqual(["Boil", "Steep"]);
  });
});

test("a loop is made in the settings, and shows its steps as it runs", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  await openWindow();
  await chooseMode(page, /^Edit loops/);
  await button(page, "New loop").click();
  await page.getByLabel("Name", { exact: true }).fill("brew");
  for (const [index, name] of ["boil", "steep"].entries()) {
    const step = page.getByRole("group", { name: `Step ${index + 1}` });
    if (!(await step.isVisible())) await button(page, "Add a step").click();
    await step.getByLabel(`Step ${index + 1}`).fill(name);
    await step.getByLabel("Prompt").fill(`Now ${name}`);
  }
  await expectAccessible(page, "a new loop");
  await button(page, "Save").click();
  await expect(page.getByRole("group", { name: "Changes to porthole.json" })).toBeVisible();
  expect(porthole.read("porthole.json")).toContain("Now steep");
  await expectAccessible(page, "the loops");
  for (const name of ["Agents", "Skills", "Config"]) {
    await page.getByRole("dialog").getByText(name, { exact: true }).first().click();
    await expectAccessible(page, name);
  }
  await page.keyboard.press("Escape");

  const questions = [{ question: "How long?", options: ["Three minutes", "Five"] }];
  model.reply(call("loop_next", {}), call("question", { questions }));
  await chooseMode(page, /^brew/);
  await send(page, "Make tea");
  await expect(page.locator("[aria-current=step]").first()).toContainText("steep");
  await expectAccessible(page, "a loop at work");
});

test("a routine's blocker reaches the inbox, and a reply in its channel takes it on", async ({
  page,
  model,
  openWindow,
}) => {
  model.reply(
    call("insight", { kind: "blocker", text: "Which **currency** do we sell in?" }),
    { text: "I wait." },
    { text: "Euros it is." },
  );
  await openWindow();
  await button(page, "Routines").click();
  await button(page, "New routine").click();
  await page.getByLabel("Name").fill("Prices");
  await page.getByLabel("Prompt").fill("Check the prices against the supplier's list");
  await page.getByLabel(/^Cron schedule/).fill("0 25 * * *");
  await expect(page.getByRole("alert")).toContainText("is no schedule");
  await page.getByLabel(/^Cron schedule/).fill("0 9 * * 1-5");
  await expect(page.getByRole("dialog")).toContainText("Next:");
  await expectAccessible(page, "a new routine");
  await button(page, "Save").click();
  await button(page, "Run now").click();
  await page.getByText("1 run. The last: Done").click();
  await expectAccessible(page, "the routines");

  await button(page, /^Inbox 1 waiting/).click();
  await expect(page.getByRole("dialog")).toContainText("Which currency");
  await expectAccessible(page, "a blocker");
  await page.keyboard.press("Escape");
  await button(page, "Channels").click();
  await page.getByRole("textbox", { name: /^Reply/ }).fill("Euros");
  await expectAccessible(page, "the channels");
  await button(page, "Reply").click();
  await expect(button(page, "Inbox")).toBeVisible();
  await button(page, /chat$/).last().click();
  await expect(transcript(page)).toContainText("Euros it is.");
});
