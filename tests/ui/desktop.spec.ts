import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expectAccessible } from "./support/accessible.ts";
import { test as base, button, call, expect, send, transcript } from "./support/fixtures.ts";

const test = base.extend<{ display: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  display: async ({}, use) => {
    const options = ["-displayfd", "1", "-noreset", "-nolisten", "tcp"];
    const server = spawn("Xvfb", [...options, "-screen", "0", "640x480x24"]);
    const [number] = await once(server.stdout, "data");
    await use(`:${String(number).trim()}`);
    server.kill();
  },
});

test.skip(process.platform !== "linux", "It needs an X server of its own");

test("while the agent has the mouse a banner says so, and no approval or terminal takes input", async ({
  page,
  porthole,
  model,
  display,
  openWindow,
}) => {
  porthole.configure({ approval: "ask" });
  await openWindow({ DISPLAY: display, WAYLAND_DISPLAY: "" });
  model.reply(call("write", { filePath: "a.txt", content: "tea" }));
  await send(page, "Write a file");
  await expect(page.getByRole("group", { name: "Make this change?" })).toBeVisible();

  const opening = { project: porthole.project, reuse: [], machineNetwork: false };
  const { id } = await porthole.request("terminal.open", opening);
  const typeInTerminal = () => porthole.request("terminal.write", { id, base64: btoa("x") });

  await button(page, /^New chat/).click();
  model.reply(call("computer", { action: "type", text: "x".repeat(5000) }));
  await send(page, "Approve that for me");
  await button(page, /^Allow once/).click();
  const banner = page.getByRole("alert").filter({ hasText: "The agent has your mouse" });
  await expect(banner).toContainText("Ctrl+Alt+S");
  await expectAccessible(page, "the desktop's banner", "[role=alert]");

  await button(page, /^Inbox/).click();
  const inbox = page.getByRole("dialog", { name: "Inbox" });
  await inbox.getByRole("button", { name: /^Allow once/ }).click();
  await expect(inbox).toContainText("Input is disabled while an agent has the mouse");
  expect(porthole.read("a.txt")).toBeUndefined();
  await expect(typeInTerminal()).rejects.toThrow("Input is disabled");

  execFileSync("xdotool", ["mousemove", "20", "20"], { env: { ...process.env, DISPLAY: display } });
  await expect(banner).toBeHidden();
  await expect(transcript(page)).toContainText("Stopped");
  await inbox.getByRole("button", { name: /^Allow once/ }).click();
  await expect.poll(() => porthole.read("a.txt")).toBe("tea");
  await typeInTerminal();
});

test("the composer attaches a screenshot", async ({ page, model, display, openWindow }) => {
  await openWindow({ DISPLAY: display, WAYLAND_DISPLAY: "" });
  await button(page, "Attach a screenshot").click();
  await page.getByRole("menuitem", { name: "The whole screen" }).click();
  await expect(page.locator(".composer img")).toBeVisible();
  model.reply({ text: "It is black." });
  await send(page, "What is on my screen?");
  await expect(transcript(page)).toContainText("It is black.");
  expect(model.messages().at(-1)).toContain("[image]");
});
