import { PassThrough } from "node:stream";
import {
  button,
  call,
  composer,
  expect,
  runTurn,
  send,
  showTab,
  test,
  transcript,
} from "./support/fixtures.ts";

const paragraphs = (from: number, amount: number) =>
  Array.from({ length: amount }, (_, index) => `Paragraph ${from + index}.\n\n`).join("");

test("Markdown is rendered, and what a model writes stays text", async ({
  page,
  model,
  openWindow,
}) => {
  const picture = `${model.baseUrl}/tracker.png`;
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  model.reply({
    reasoning: "They want a table.",
    text: [
      "| Tea | Price |\n|---|---|\n| **Sencha** | 7 |",
      "```ts\nconst total = 7;\n```",
      `<img src="${picture}"> <b>raw</b>`,
      `![leaf](${picture}) [script](javascript:void(0))`,
    ].join("\n\n"),
  });
  await openWindow();
  await runTurn(page, "Show me <i>prices</i>", "Picture: leaf");

  const log = transcript(page);
  await expect(log.getByRole("cell", { name: "Sencha" })).toBeVisible();
  await expect(log.locator(".hljs-keyword")).toHaveText("const");
  await expect(log).toContainText("<b>raw</b>");
  await expect(log).toContainText("<i>prices</i>");
  await expect(log.getByRole("link")).toHaveText([picture, "Picture: leaf"]);
  expect(requested).not.toContain(picture);

  await button(page, "Thought").click();
  await expect(log).toContainText("They want a table.");
  await expect(page.getByText("18% of context")).toBeVisible();
});

test("the transcript follows the stream until the user scrolls up", async ({
  page,
  model,
  openWindow,
}) => {
  const more = new PassThrough({ encoding: "utf8" });
  model.reply({ text: paragraphs(0, 60), more });
  await openWindow();
  await send(page, "Go on and on");
  const paragraph = (number: number) => page.getByText(`Paragraph ${number}.`);
  await expect(paragraph(59)).toBeInViewport();
  more.write(paragraphs(60, 30));
  await expect(paragraph(89)).toBeInViewport();

  await transcript(page).hover();
  await page.mouse.wheel(0, -100_000);
  await expect(paragraph(0)).toBeInViewport();
  more.write(paragraphs(90, 30));
  await expect(paragraph(119)).toBeAttached();
  await expect(paragraph(0)).toBeInViewport();

  await button(page, "Jump to the end").click();
  more.end(paragraphs(120, 30));
  await expect(page.getByText("Done in")).toBeInViewport();
});

test("a chat that moves down a little as the wheel begins to leave its end is not followed again", async ({
  page,
  model,
  openWindow,
}) => {
  model.reply({ text: "A paragraph.\n\n".repeat(80) + "Finished." });
  await openWindow();
  await runTurn(page, "Write a lot", "Finished.");
  const moveAfterWheel = (deltaY: number, moves: number[]) =>
    transcript(page).evaluate(
      async (log, { deltaY, moves }) => {
        log.dispatchEvent(new WheelEvent("wheel", { deltaY, bubbles: true }));
        for (const move of moves) {
          log.scrollTop += move;
          await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        }
      },
      { deltaY, moves },
    );

  await moveAfterWheel(-100, [-3, 1, 0]);
  await expect(button(page, "Jump to the end")).toBeVisible();
  await moveAfterWheel(100, [100]);
  await expect(button(page, "Jump to the end")).toBeHidden();
});

test("a long chat opens at its end and keeps few rows in the page", async ({
  page,
  model,
  openWindow,
}) => {
  const step = (number: number) => ({
    text: `Step ${number}.`,
    ...call("glob", { pattern: `${number}` }),
  });
  model.reply(...Array.from({ length: 90 }, (_, number) => step(number)), { text: "Finished." });
  await openWindow();
  await runTurn(page, "Look everywhere", "Finished.");
  await page.reload();
  await expect(page.getByText("Finished.")).toBeInViewport();
  await expect(page.getByText("Step 0.")).not.toBeAttached();

  // Its oldest records come last, and leave the end where it is.
  await expect(transcript(page)).toHaveAttribute("aria-busy", "false");
  await expect(page.getByText("Finished.")).toBeInViewport();
  await expect(page.getByText("1.6M tokens")).toBeVisible();
  await transcript(page).press("Home");
  await expect(page.getByText("Step 0.")).toBeInViewport();
  await expect(transcript(page).getByText("Look everywhere")).toHaveCount(1);
});

test("a long turn that is undone leaves the turn before it", async ({
  page,
  model,
  openWindow,
}) => {
  const steps = Array.from({ length: 90 }, (_, number) => call("glob", { pattern: `${number}` }));
  model.reply({ text: "Hello." }, ...steps, { text: "Finished." });
  await openWindow();
  await runTurn(page, "Greet me", "Hello.");
  await runTurn(page, "Look everywhere", "Finished.");
  await page.keyboard.press("ControlOrMeta+Alt+Z");
  await expect(button(page, "Redo")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Hello.")).toBeInViewport();
  await expect(page.getByText("Finished.")).not.toBeAttached();
});

test("reads are one line that opens to each file", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.write({ "src/a.ts": "first file\n", "src/b.ts": "second file\n" });
  const calls = ["src/a.ts", "src/b.ts"].map((filePath) => ({ name: "read", args: { filePath } }));
  model.reply({ calls }, { text: "Both read." });
  await openWindow();
  await runTurn(page, "Read them", "Both read.");

  await button(page, "Read 2 files a.ts, b.ts").click();
  await button(page, /^Read src\/b\.ts/).click();
  await expect(transcript(page)).toContainText("second file");
  await expect(transcript(page)).not.toContainText("first file");
});

test("a command's output is live, a message steers, and Stop ends the turn", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.configure({ approval: "auto-all" });
  const command = "echo brewing $((3 + 4)); until [ -e ready ]; do sleep 0.1; done";
  await openWindow();
  await send(page, "Brew");
  await expect(transcript(page)).toContainText("Working…");
  model.reply(call("bash", { command }), call("bash", { command: "echo steeping; sleep 600" }));
  await expect(page.getByRole("group", { name: "Output" })).toContainText("brewing 7");

  await send(page, "Use less water");
  await expect(page.getByText("Queued for the agent’s next step")).toBeVisible();
  porthole.write({ ready: "" });
  await expect(page.getByRole("group", { name: "Output" })).toContainText("steeping");
  expect(model.messages().at(-1)).toContain("Use less water");
  await expect(page.getByText("Queued for the agent’s next step")).toBeHidden();

  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped after");
  await expect(composer(page)).toHaveAttribute("placeholder", /Ask for a change/);
});

test("todos fill the plan, and a background command is a job", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.configure({ approval: "auto-all" });
  const todos = [
    { content: "Boil the water", status: "completed" },
    { content: "Watch the pot", status: "in_progress" },
  ];
  const command = "echo pot $((1 + 1)) is on; sleep 600";
  model.reply(call("todowrite", { todos }), call("bash", { command, background: true }), {
    text: "It runs.",
  });
  await openWindow();
  await runTurn(page, "Make tea", "It runs.");

  await button(page, /Watch the pot/).click();
  const plan = page.getByRole("tabpanel", { name: "Plan" });
  await expect(plan).toContainText("1 of 2 done");
  await expect(plan.getByRole("listitem")).toHaveText(["Boil the water", "Watch the pot"]);

  const jobs = await showTab(page, "Jobs");
  await expect(jobs).toContainText("pot 2 is on");
  await button(page, "Stop the job").click();
  await expect(jobs.getByRole("listitem")).toContainText("stopped");
});

test("a gate's failure shows its problems and sends the model back", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const gate = "test -e fixed || { echo 'src/a.ts(3,1): error TS2304: No tea.'; exit 1; }";
  porthole.configure({ gate });
  const write = (filePath: string) => call("write", { filePath, content: "x" });
  model.reply(write("attempt"), { text: "Done." }, write("fixed"), { text: "Really done." });
  await openWindow();
  await runTurn(page, "Fix it", "The gate passed");
  await button(page, /^The gate failed/).click();
  await expect(transcript(page).getByRole("listitem")).toContainText("src/a.ts:3");
  await expect(transcript(page)).toContainText("72K tokens");
});
