import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { Design } from "./support/design.ts";
import { button, call, composer, expect, runTurn, send, transcript } from "./support/fixtures.ts";
import { test } from "./support/sound.ts";

// The first of these tests downloads the models.
test.setTimeout(300_000);

function status(page: Page) {
  return page.getByRole("status", { name: "Voice" });
}

async function enterVoiceMode(page: Page) {
  await button(page, "Voice mode").click();
  await expect(status(page)).toHaveText("Ready", { timeout: 180_000 });
}

async function holdKeyDuring(page: Page, action: () => Promise<void>) {
  await page.keyboard.down("Control");
  await page.keyboard.down("d");
  await action();
  await page.keyboard.up("d");
  await page.keyboard.up("Control");
}

function expectListening(page: Page) {
  return expect(status(page)).toHaveText("Listening");
}

test("a spoken prompt edits a file, and the answer is spoken without its code", async ({
  page,
  sound,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "button.css": "button { color: red }\n" });
  const prompt = await sound.synthesise("Please make the big button green.");
  await openWindow(sound.environment);
  await enterVoiceMode(page);
  const stopRecording = sound.recordSpeaker();

  await holdKeyDuring(page, async () => {
    await expectListening(page);
    const speaking = sound.speak(prompt);
    const level = page.getByRole("meter", { name: "Microphone level" });
    await expect(level).not.toHaveAttribute("aria-valuenow", "0");
    await speaking;
    await expect(page.getByRole("region", { name: "Voice mode" })).toContainText(/green/i);
  });
  await expect(status(page)).toHaveText("Thinking");
  await expect.poll(() => model.messages().at(-1)).toMatch(/button green/i);

  model.reply(
    call("voice_update", { text: "I am looking at the file." }),
    call("read", { filePath: "button.css" }),
    call("edit", { filePath: "button.css", oldString: "red", newString: "green" }),
  );
  await expect(status(page)).toHaveText("Speaking");
  await expect(status(page)).toHaveText("Thinking");
  model.reply({ text: "The button is green now.\n\n```\nyellow banana\n```\n\nIs that all?" });
  await expect(status(page)).toHaveText("Speaking");
  await expect(status(page)).toHaveText("Ready");

  expect(porthole.read("button.css")).toBe("button { color: green }\n");
  const spoken = await stopRecording();
  expect(spoken).toMatch(/looking at the file.*button is green now/i);
  expect(spoken).not.toMatch(/banana/i);
});

test("hands-free, an approval is read out and left to the hand, and stop stops", async ({
  page,
  sound,
  model,
  porthole,
  openWindow,
}) => {
  porthole.configure({ approval: "auto-read" });
  const stop = await sound.synthesise("Please stop now.");
  await openWindow(sound.environment);
  await enterVoiceMode(page);
  await button(page, "Hands-free").click();
  const stopRecording = sound.recordSpeaker();
  model.reply(call("write", { filePath: "note.txt", content: "oolong\n" }));
  await send(page, "Add a note");
  await expect(status(page)).toHaveText("Speaking");
  await expect(status(page)).not.toHaveText("Speaking");
  expect(await stopRecording()).toMatch(/answer in the window/i);
  await expect(button(page, "Allow once")).toBeVisible();

  await sound.speak(stop);
  await expect(page.getByText("You said stop.")).toBeVisible();
  await expect(button(page, "Stop")).toBeHidden();
  expect(porthole.read("note.txt")).toBeUndefined();
  expect(model.requests).toHaveLength(1);
});

test("speech begins with the first sentence, and the key ends it", async ({
  page,
  sound,
  model,
  openWindow,
}) => {
  await openWindow(sound.environment);
  await enterVoiceMode(page);
  async function* theRest() {
    await expect(status(page)).toHaveText("Speaking");
    await holdKeyDuring(page, () => expectListening(page));
    await expect(page.getByText("No words were heard.")).toBeVisible();
    yield " banana is yellow.";
  }
  const stopRecording = sound.recordSpeaker();
  model.reply({ text: "There is a great deal to say about fruit. The", more: theRest() });
  await send(page, "Tell me about fruit");
  await expect(transcript(page)).toContainText("banana is yellow", { timeout: 90_000 });
  await expect(status(page)).toHaveText("Ready");

  // This is queued behind whatever else was still to be said.
  model.reply({ text: "That is all for today." });
  await send(page, "Anything else?");
  await expect(status(page)).toHaveText("Speaking");
  await expect(status(page)).toHaveText("Ready");
  const spoken = await stopRecording();
  expect(spoken).toMatch(/all for today/i);
  expect(spoken).not.toMatch(/banana|yellow/i);
});

test("a walk-through places its picks, and becomes cards", async ({
  page,
  sound,
  panel,
  serve,
  porthole,
  openWindow,
}) => {
  const site = { "index.html": "<title>Shop</title>\n<h1>Teas</h1>\n<button>Order</button>\n" };
  const steps = [
    { selector: "button", said: await sound.synthesise("Make this a little bigger.") },
    { selector: "h1", said: await sound.synthesise("Move that to the right.") },
  ];
  porthole.write(site);
  await openWindow(sound.environment);
  await panel.open(await serve(site), "Shop");
  await enterVoiceMode(page);
  await button(page, "Talk through the app").click();
  await expectListening(page);
  for (const [index, { selector, said }] of steps.entries()) {
    const { x, y } = await panel.middleOf(selector);
    await page.mouse.move(x, y);
    await Promise.all([sound.speak(said), page.mouse.click(x, y, { delay: 300 })]);
    await expect(composer(page)).toHaveValue(new RegExp(`^(.+\n){${index}}.+$`));
  }
  await button(page, "End the walk-through").click();
  await expect(composer(page)).toHaveValue(/this \[button “Order”.*\n.*that \[\w+ “Teas”/i);
  await expectAccessible(page, "voice mode", ".chat");

  await button(page, "Make 2 cards").click();
  await expect(page.getByText("Added 2 cards to the board.")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
  const { cards } = await porthole.request("board.list", { project: porthole.project });
  expect(cards).toMatchObject([
    { title: expect.stringContaining("“Order”"), attachments: [{ pick: { text: "Order" } }] },
    { title: expect.stringContaining("“Teas”"), attachments: [{ pick: { text: "Teas" } }] },
  ]);

  // With Design open, words are a note on the selected element, and no prompt.
  const design = new Design(page, panel);
  await design.open();
  await design.select(30, 30, "Teas");
  await holdKeyDuring(page, async () => {
    await expectListening(page);
    await sound.speak(steps[1].said);
  });
  await expect(design.field("Note")).toHaveValue(/to the right/i);
  await expect(composer(page)).toHaveValue("");
});

test("the chosen microphone and speaker are used", async ({ page, sound, model, openWindow }) => {
  const prompt = await sound.synthesise("Please make the big button green.");
  await openWindow(sound.environment);
  await enterVoiceMode(page);
  for (const name of ["Microphone", "Speaker"]) {
    await button(page, "Microphone and speaker").click();
    await page.getByRole("group", { name }).getByRole("menuitemradio", { name: "Headset" }).click();
  }
  await holdKeyDuring(page, async () => {
    await expectListening(page);
    await sound.speak(prompt, "headset");
  });
  await expect.poll(() => model.messages().at(-1)).toMatch(/green/i);

  const stopRecording = sound.recordSpeaker("headset");
  model.reply({ text: "That is all for today." });
  await expect(status(page)).toHaveText("Speaking");
  await expect(status(page)).toHaveText("Ready");
  expect(await stopRecording()).toMatch(/all for today/i);
});

test("what was said before the microphone went is kept, and chat goes on", async ({
  page,
  sound,
  model,
  openWindow,
}) => {
  const half = await sound.synthesise("Delete all of the files");
  await openWindow(sound.environment);
  await enterVoiceMode(page);
  await holdKeyDuring(page, async () => {
    await expectListening(page);
    await sound.speak(half);
    await sound.unplug();
    await expect(page.getByRole("alert")).toContainText("The microphone stopped");
  });
  await expect(composer(page)).toHaveValue(/all of the files/i);
  expect(model.requests).toEqual([]);

  await holdKeyDuring(page, () => expect(page.getByRole("alert")).toContainText("No microphone"));
  model.reply({ text: "Typing works." });
  await runTurn(page, "Hello", "Typing works.");
  await expect(page.getByRole("alert")).toContainText("No speaker");
});

test("a download that fails says so, and chat goes on", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const emptyCache = join(porthole.home, "models");
  await openWindow({ HF_HUB_CACHE: emptyCache, HF_ENDPOINT: new URL(model.baseUrl).origin });
  await button(page, "Voice mode").click();
  await expect(page.getByRole("alert")).toContainText("whisper-base");
  model.reply({ text: "Typing works." });
  await runTurn(page, "Hello", "Typing works.");
});
