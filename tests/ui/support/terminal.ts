import type { Locator, Page } from "@playwright/test";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "./fixtures.ts";
import type { Porthole } from "./porthole.ts";

/** The environment for a real bash with a home of its own, whose prompt is "ready$". */
export function shellEnvironment({ root }: Porthole): Record<string, string> {
  const home = join(root, "person");
  fs.mkdirSync(home, { recursive: true });
  const profile = `PS1='ready$ '; PATH='${process.env.PATH}'; export FROM_PROFILE=yes\n`;
  fs.writeFileSync(join(home, ".bash_profile"), profile);
  return { HOME: home, SHELL: "/bin/bash" };
}

export class TerminalDrawer {
  readonly root: Locator;
  /** The rows that the active tab shows. */
  readonly screen: Locator;
  readonly input: Locator;
  readonly tabs: Locator;
  private readonly page: Page;

  constructor(page: Page) {
    this.page = page;
    this.root = page.getByRole("region", { name: "Terminal" });
    this.screen = this.root.locator(".xterm-rows:visible");
    this.input = this.root.getByRole("textbox", { name: "Terminal input" });
    this.tabs = this.root.locator(".terminal-tab");
  }

  async toggle(): Promise<void> {
    await this.page.keyboard.press("Control+`");
  }

  async expectPrompt(): Promise<void> {
    await expect(this.screen).toHaveText(/ready\$\s*$/);
    await expect(this.input).toBeFocused();
  }

  async run(line: string, output?: string | RegExp): Promise<void> {
    await this.page.keyboard.insertText(line);
    await this.page.keyboard.press("Enter");
    if (output) await expect(this.screen).toContainText(output);
  }

  /** The start of the last row that begins with `text`. */
  async pointAt(text: string): Promise<{ x: number; y: number }> {
    const row = this.screen.locator("> div").filter({ hasText: new RegExp(`^${text}`) });
    const { x = 0, y = 0 } = (await row.last().boundingBox()) ?? {};
    return { x: x + 12, y: y + 8 };
  }

  async followLink(text: string): Promise<void> {
    const { x, y } = await this.pointAt(text);
    await this.page.mouse.move(x, y, { steps: 2 });
    await expect(this.root.getByTitle("click to open")).toBeVisible();
    await this.page.keyboard.down("Control");
    await this.page.mouse.click(x, y);
    await this.page.keyboard.up("Control");
  }

  async selectRow(text: string): Promise<void> {
    const { x, y } = await this.pointAt(text);
    await this.page.mouse.click(x, y, { clickCount: 3 });
  }
}
