import { button, call, expect, runTurn, test, transcript } from "./support/fixtures.ts";

test("a compaction and a stream rule each leave a quiet line", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  const rule = { name: "no-sorry", condition: "Sorry", guidance: "Skip the apology." };
  porthole.configure({ stream_rules: [rule], compaction: { threshold: 0.3 } });
  await openWindow();
  const thoughts = ["one ", "two "].map((word) => call("think", { thought: word.repeat(9000) }));
  model.reply(...thoughts, { text: "Sorry about that." }, { text: "All done." });
  await runTurn(page, "Think it over", "All done.");

  await button(page, /^Compacted the context [\d,]+ tokens freed/)
    .first()
    .click();
  await expect(transcript(page)).toContainText("The model keeps your messages");
  await button(page, /^Stopped a reply that broke the rule no-sorry/).click();
  await expect(transcript(page)).toContainText("Skip the apology.");
  await expect(transcript(page)).not.toContainText("Sorry about that.");
});

test("the effort that was picked is sent, and stays for the chat", async ({
  page,
  model,
  openWindow,
}) => {
  await openWindow();
  await button(page, "Model: local/coder").click();
  await page.getByRole("menuitemradio", { name: "Thinking: high" }).click();
  model.reply({ text: "First." }, { text: "Second." });
  await runTurn(page, "Go", "First.");
  await runTurn(page, "More", "Second.");
  await expect(button(page, "Model: local/coder · high")).toBeVisible();
  expect(model.requests).toMatchObject([
    { reasoning_effort: "high" },
    { reasoning_effort: "high" },
  ]);
});
