import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base } from "../ui/support/fixtures.ts";
import { call } from "../ui/support/model.ts";
import { PROGRAM } from "../ui/support/porthole.ts";
import { Desktop } from "./desktop.ts";
import { COMPOSER, inTranscript } from "./tea-shop.ts";
import { findWindow, startWindowManager, xdotool } from "./x11.ts";

const KEY = "sk-tea-4fQ81xLm02ZzPq7AbW3";

const test = base.extend<{ desktop: Desktop; bus: string }>({
  desktop: async ({ porthole }, use) => {
    const manager = await startWindowManager();
    const desktop = new Desktop(porthole);
    await use(desktop);
    await desktop.close();
    manager.kill();
    await once(manager, "exit");
  },
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  bus: async ({}, use) => {
    const daemon = spawn("dbus-daemon", ["--session", "--print-address"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    await use(String(await once(daemon.stdout, "data")).trim());
    daemon.kill();
  },
});

function project(name: string): string {
  return `//button[@aria-label='Project: ${name}']`;
}

test("a second start, the menu and the folder picker reach the one window, which keeps its place", async ({
  desktop,
  porthole,
  bus,
}) => {
  const [second, third] = ["second", "third"].map((name) => join(dirname(porthole.project), name));
  for (const folder of [second, third]) mkdirSync(folder);
  const environment = { DBUS_SESSION_BUS_ADDRESS: bus };
  await desktop.open(environment);
  await desktop.find(project("shop"));

  await test.step("a second start hands its folder over, and ends", async () => {
    const options = { cwd: dirname(second), env: porthole.environment(environment) };
    const again = spawn(`${PROGRAM}-desktop`, ["second"], { ...options, stdio: "ignore" });
    expect(await once(again, "exit")).toEqual([0, null]);
    await desktop.find(project("second"));
  });

  await test.step("the menu runs the page's commands", async () => {
    await xdotool("key", "--delay", "300", "alt+h", "k");
    await desktop.find("//dialog[@aria-label='Keyboard shortcuts']");
    await xdotool("key", "--delay", "300", "alt+f", "o");
    await xdotool("windowactivate", "--sync", await findWindow("Open a project"));
    // GTK drops the keys that come while its field for a path opens.
    await xdotool("sleep", "1", "key", "ctrl+l", "sleep", "1");
    await xdotool("type", "--delay", "60", `${third}/`);
    await xdotool("sleep", "1", "key", "Return");
    await desktop.find(project("third"));
  });

  await test.step("the size and the place are those of the last time", async () => {
    const geometry = async () =>
      (await xdotool("getwindowgeometry", await findWindow("Porthole"))).replace(/.*\n/, "");
    const window = await findWindow("Porthole");
    await xdotool("windowsize", "--sync", window, "1100", "700");
    await xdotool("windowmove", "--sync", window, "60", "90");
    const before = await geometry();
    await xdotool("key", "ctrl+q");
    await expect.poll(() => desktop.isRunning).toBe(false);
    await desktop.close();
    await desktop.open(environment);
    await desktop.find(COMPOSER);
    expect(await geometry()).toBe(before);
  });
});

test("started from a menu, it has the shell's PATH, logs no key, and asks before it stops work", async ({
  desktop,
  model,
  porthole,
}) => {
  const shell = join(porthole.home, "shell");
  const profile = 'echo Welcome; PATH=/from/the/profile:$PATH; exec sh -c "$4"';
  writeFileSync(shell, `#!/bin/sh\n${profile}\n`, { mode: 0o755 });
  model.reply(call("bash", { command: "echo $PATH" }), {
    error: { status: 400, message: `No credit is left on ${KEY}` },
  });
  await desktop.open({ TERM: "dumb", SHELL: shell });
  await desktop.submit(COMPOSER, "Show the path");
  await desktop.find(inTranscript("No credit"));
  expect(model.messages().at(-1)).toContain("/from/the/profile:");

  const logs = join(porthole.home, "data/store/logs");
  const log = readdirSync(logs)
    .map((name) => readFileSync(join(logs, name), "utf8"))
    .join("");
  expect(log).toContain("No credit is left on [hidden]");
  expect(log).not.toContain(KEY);

  await desktop.submit(COMPOSER, "Take your time");
  await desktop.find(inTranscript("Working"));
  async function answerClosing(...keys: string[]) {
    await xdotool("windowactivate", "--sync", await findWindow("Porthole"), "key", "alt+F4");
    await xdotool("windowactivate", "--sync", await findWindow("Quit Porthole\\?"));
    await xdotool("key", ...keys);
  }
  await answerClosing("Escape");
  model.reply({ text: "Still here." });
  await desktop.find(inTranscript("Still here."));

  await desktop.submit(COMPOSER, "Once more");
  await desktop.find(inTranscript("Working"));
  await answerClosing("Return");
  await expect.poll(() => desktop.isRunning).toBe(false);
});
