import { expectAccessible } from "./support/accessible.ts";
import { button, call, expect, runTurn, showTab, test } from "./support/fixtures.ts";

test("a job's question waits above the message box, and its answer lets the job go on", async ({
  page,
  model,
  openWindow,
}) => {
  test.skip(process.platform !== "linux", "Only Linux judges connections by host");
  // The model's server is a program on the real localhost.
  const { host, port } = new URL(model.baseUrl);
  const command = `curl -s ${host}/v1/models; sleep 600`;
  model.reply(call("bash", { command, background: true }), { text: "It is on its way." });
  await openWindow();
  await runTurn(page, "List the models", "It is on its way.");

  const question = page.getByRole("group", { name: `Let this command reach localhost:${port}?` });
  await expect(question).toContainText(command);
  await expectAccessible(page, "a job's question");
  await button(page, "Always").click();
  await expect(question).toBeHidden();
  await expect(await showTab(page, "Jobs")).toContainText('{"id":"coder"}');
});
