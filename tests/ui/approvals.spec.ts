import { expectAccessible } from "./support/accessible.ts";
import {
  button,
  call,
  composer,
  expect,
  runCommand,
  send,
  showTab,
  test,
  transcript,
} from "./support/fixtures.ts";

test.beforeEach(({ porthole }) => porthole.configure({ approval: "auto-read" }));

test("an approval leaves the keyboard to whoever is typing", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  await openWindow();
  await send(page, "Add a note");
  await page.keyboard.type("and then ");
  model.reply(call("write", { filePath: "note.txt", content: "oolong\n" }), { text: "Written." });

  await expect(page.getByRole("group", { name: "Changes to note.txt" })).toContainText("oolong");
  await page.keyboard.type("stop");
  await expect(composer(page)).toHaveValue("and then stop");

  // With text in the field the key sends it, and approves nothing.
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(composer(page)).toHaveValue("");
  await expect(button(page, "Allow once")).toBeVisible();
  expect(porthole.read("note.txt")).toBeUndefined();

  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(transcript(page)).toContainText("Written.");
  expect(porthole.read("note.txt")).toBe("oolong\n");
});

test("a refusal's reason reaches the model", async ({ page, model, porthole, openWindow }) => {
  model.reply(call("bash", { command: "echo x > made.txt" }), { text: "Understood." });
  await openWindow();
  await send(page, "Make a file");
  await button(page, "Refuse, and say why").click();
  await page.keyboard.type("Use the write tool");
  await page.keyboard.press("Enter");

  await expect(transcript(page)).toContainText("Understood.");
  await expect(transcript(page)).toContainText("You: Use the write tool");
  expect(model.messages().at(-1)).toContain("Use the write tool");
  expect(porthole.read("made.txt")).toBeUndefined();
});

test("Always saves what it shows, until that is forgotten", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "package.json": JSON.stringify({ scripts: { test: "echo" } }) });
  const npmTest = (name: string) => call("bash", { command: `npm test -- ${name}` });
  model.reply(npmTest("cart"), npmTest("shop"), { text: "Both pass." }, npmTest("menu"));
  await openWindow();
  await send(page, "Test it");
  await expect(transcript(page)).toContainText("“Always” saves npm test * for this project.");
  await button(page, "Always").click();
  await expect(transcript(page)).toContainText("Done in");

  await runCommand(page, "settings rules");
  await button(page, "Forget npm test *").click();
  await expect(page.getByText("None yet.")).toBeVisible();
  await button(page, "Close").click();
  await send(page, "Once more");
  await expect(page.getByRole("group", { name: "Run this command?" })).toContainText(
    "npm test -- menu",
  );
});

test("the inbox gathers what waits in other chats, and notifies", async ({
  page,
  model,
  openWindow,
}) => {
  // A headless page always has the focus, and shows no notifications.
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    class Recorded {
      static permission = "granted";
      constructor(title: string, { body }: NotificationOptions) {
        document.documentElement.dataset.notified = `${title}: ${body}`;
      }
      close() {
        delete document.documentElement.dataset.notified;
      }
    }
    Object.assign(window, { Notification: Recorded });
  });
  const options = [{ label: "Green" }, { label: "Black", description: "Stronger" }];
  await openWindow();
  await send(page, "Choose a tea");
  await button(page, "New chat").click();
  model.reply(call("question", { questions: [{ question: "Which kind?", options }] }), {
    text: "Good choice.",
  });

  await expect(page).toHaveTitle("(1) Porthole");
  await expect(page.locator("html")).toHaveAttribute("data-notified", "Choose a tea: Which kind?");
  await expect(page.getByRole("img", { name: "Waiting for you" })).toBeVisible();
  await button(page, "Inbox 1 waiting").click();
  await page.getByRole("radio", { name: "Black" }).check();
  await button(page, "Answer").click();
  await expect(page.getByText("Nothing is waiting for you")).toBeVisible();
  await expect(page.locator("html")).not.toHaveAttribute("data-notified");

  await runCommand(page, "choose a tea");
  await expect(transcript(page)).toContainText("Good choice.");
  expect(model.messages().at(-1)).toContain("Black");
});

test("the agent asks for a pick, and for the user to take over", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.configure({});
  model.reply(
    call("browser", { action: "open", url: `${model.baseUrl}/models` }),
    call("browser", { action: "pick", text: "Which part?" }),
    call("browser", { action: "take_over", text: "Please sign in." }),
    { text: "Thank you." },
  );
  await openWindow();
  await showTab(page, "Plan");
  await send(page, "Restyle it");
  await button(page, "Pick an element").click();
  await page
    .getByRole("img", { name: /^The page/ })
    .click({ position: { x: 20, y: 200 }, force: true });

  await expect(page.getByRole("group", { name: "Take over the browser" })).toContainText(
    "Please sign in.",
  );
  expect(model.messages().join("\n")).toContain("Selector:");
  await expect(button(page, /^Remove/)).toHaveCount(0);
  await expectAccessible(page, "a request to take over");
  await button(page, "Done, hand it back").click();
  await expect(transcript(page)).toContainText("Thank you.");
});
