// The desktop around the window: a window manager, and a person's keyboard and mouse.

import { expect } from "@playwright/test";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { promisify } from "node:util";

export async function xdotool(...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)("xdotool", args, { timeout: 60_000 });
  return stdout.trim();
}

/** Without one, no window gets the focus, a place or a close button. */
export async function startWindowManager(): Promise<ChildProcess> {
  const manager = spawn("openbox", { stdio: "ignore" });
  await expect(() => xdotool("get_num_desktops")).toPass();
  return manager;
}

/** Waits for the window whose whole title matches, and gives its id. */
export function findWindow(title: string): Promise<string> {
  return xdotool("search", "--sync", "--onlyvisible", "--name", `^${title}$`);
}
