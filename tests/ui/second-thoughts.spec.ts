import { join } from "node:path";
import { expectAccessible } from "./support/accessible.ts";
import {
  button,
  call,
  composer,
  expect,
  runCommand,
  runTurn,
  send,
  test,
  transcript,
} from "./support/fixtures.ts";
import { MODEL } from "./support/model.ts";
import { REPOSITORY } from "./support/porthole.ts";

test("a queued message is edited or withdrawn, and a turn that was cut off says so", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.configure({ permission: { bash: "allow" } });
  model.reply(call("bash", { command: "echo begun; sleep 60" }));
  await openWindow();
  await send(page, "Wait");
  await expect(transcript(page).getByLabel("Output")).toContainText(/begun$/);
  await send(page, "Never mind this");
  await button(page, "Withdraw").click();
  await expect(transcript(page)).not.toContainText("Never mind this");
  await send(page, "Use green");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped running");
  await expect(button(page, "Continue")).toBeVisible();
  await expectAccessible(page, "a queued message");

  await composer(page).fill("and bold");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Use green\n\nand bold");
  model.reply(call("bash", { command: "echo again; sleep 60" }));
  await send(page, "Use red");
  await expect(transcript(page).getByLabel("Output")).toContainText(/again$/);
  expect(model.messages().join()).not.toMatch(/Never mind|Use green/);

  await porthole.stop();
  await porthole.start();
  await page.goto(porthole.url);
  await expect(transcript(page)).toContainText("Interrupted when Porthole closed");
  model.reply({ text: "Carried on." });
  await button(page, "Continue").click();
  await expect(transcript(page)).toContainText("Carried on.");
});

test("an answer that is not sent outlives its card and its turn", async ({
  page,
  model,
  openWindow,
}) => {
  model.reply(call("question", { questions: [{ question: "Which colour?", options: [] }] }));
  await openWindow();
  await send(page, "Paint it");
  await page.getByLabel("Your own answer").fill("A dark green");
  await runCommand(page, "New chat");
  await page.getByRole("button", { name: /Waiting for you Paint it/ }).click();
  await expect(page.getByLabel("Your own answer")).toHaveValue("A dark green");
  await button(page, "Stop").click();
  await expect(composer(page)).toHaveValue("A dark green");
});

test("a search opens a chat at its match, and checkpoints are freed after a turn", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const filler = { text: "Filler.\n\n".repeat(60) + "The end." };
  porthole.write({ "menu.txt": "line.5\n" });
  porthole.configure({ approval: "auto-edit" });
  await openWindow();
  model.reply({ ...filler, ...call("bash", { command: "sed -i s/line.5$/X/ menu.txt" }) });
  model.reply({ text: `${"Before it.\n\n".repeat(80)}The Café’s 总价 is right.` }, filler);
  await runTurn(page, "Look", "is right");
  expect(porthole.read("menu.txt")).toBe("X\n");
  await send(page, "More");
  await expect(
    transcript(page)
      .getByText(/^Done in/)
      .last(),
  ).toBeInViewport();
  for (const query of ["cafe", "总价"]) {
    await runCommand(page, "New chat");
    await page.keyboard.press("ControlOrMeta+K");
    await page.getByRole("combobox", { name: "Search chats and commands" }).fill(query);
    await page.getByRole("option", { name: /Café’s 总价/ }).click();
    await expect(transcript(page).getByText("Café’s 总价")).toBeInViewport();
  }

  await runCommand(page, "disk use");
  await button(page, /^Free .* Checkpoints/).click();
  await button(page, "Delete").click();
  await expect(button(page, "Delete")).toBeHidden();
  await expect(button(page, /^Free .* Checkpoints/)).toBeHidden();
});

test("a picture is not withheld unseen, Send stays in sight, and a project's model is said to win", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const models = { [MODEL]: { limit: { context: 50_000 } }, other: {} };
  porthole.configure({ provider: { local: { ...model.config.provider.local, models } } });
  const settings = { model: `local/${MODEL}`, permission: { bash: "allow", webfetch: "allow" } };
  porthole.write({ "porthole.json": JSON.stringify(settings) });
  await page.setViewportSize({ width: 1024, height: 700 });
  await openWindow();
  const attach = () =>
    page.locator("input[type=file]").setInputFiles(join(REPOSITORY, "icons/32x32.png"));
  await attach();
  await composer(page).fill("A long draft\n".repeat(80));
  await expect(button(page, "Switch vision on")).toBeVisible();
  await expect(button(page, "Send")).toBeInViewport({ ratio: 1 });
  await expectAccessible(page, "a crowded chat");
  await button(page, /^Trust/).click();

  model.reply({ text: "I see nothing." }, { text: "I see it." });
  await runTurn(page, "Look", "I see nothing.");
  await expect(transcript(page)).toContainText("got your message without its picture");
  await attach();
  await button(page, "Switch vision on").click();
  await expect(button(page, "Switch vision on")).toBeHidden();
  await runTurn(page, "Look again", "I see it.");
  expect(model.messages().at(-1)).toContain("[image]");

  await runCommand(page, "Settings: Models");
  await expect(page.getByLabel("Context window, in tokens")).toHaveValue("50000");
  await page.getByRole("combobox", { name: "Default model" }).selectOption("local/other");
  await expect(page.getByText("since its own config wins")).toContainText(`local/${MODEL}`);
  await expect(page.getByRole("combobox", { name: "Default model" })).toHaveValue("local/other");
});
