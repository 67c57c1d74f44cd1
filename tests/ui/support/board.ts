import type { Locator, Page } from "@playwright/test";
import type { CardFields } from "../../../ui/src/api/protocol.ts";
import { button, expect } from "./fixtures.ts";
import type { Reply, ScriptedModel, Step } from "./model.ts";
import { test as base } from "./panel.ts";
import type { Porthole } from "./porthole.ts";

/** A card has to get its worktree, its packages, its server and its browser. */
export const SLOW = { timeout: 180_000 };

/** The board, as a person uses it. */
export class Board {
  private readonly page: Page;
  private readonly porthole: Porthole;

  constructor(page: Page, porthole: Porthole) {
    this.page = page;
    this.porthole = porthole;
  }

  get side() {
    return this.page.getByRole("complementary");
  }

  column(name: string) {
    return this.page.getByRole("group", { name, exact: true });
  }

  titles(column: string) {
    return this.column(column).locator(".tile-title");
  }

  card(title: string) {
    return this.page.getByRole("article", { name: title });
  }

  button(name: string | RegExp) {
    return this.side.getByRole("button", { name, exact: true });
  }

  async show(): Promise<void> {
    await button(this.page, /^Board/).click();
    await expect(button(this.page, "New card")).toBeVisible();
  }

  async open(title: string): Promise<void> {
    await button(this.page, title).and(this.page.locator(".tile-title")).click();
  }

  /** Behind the window's back, as an agent or the command line would. */
  add(fields: CardFields) {
    return this.porthole.request("card.add", { project: this.porthole.project, fields });
  }

  /** Carries a card to the top of another, or to the end of a column, and does not let go. */
  async carry(title: string, target: Locator): Promise<void> {
    await this.card(title).hover({ position: { x: 60, y: 14 } });
    await this.page.mouse.down();
    const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {};
    const isColumn = (await target.getAttribute("role")) === "group";
    await this.page.mouse.move(x + width / 2, y + (isColumn ? height - 6 : 6), { steps: 4 });
  }

  async drag(title: string, target: Locator): Promise<void> {
    await this.carry(title, target);
    await this.page.mouse.up();
  }
}

/** Cards ask in any order, so each has its own script, by its title. It ends with "Finished." */
export function scriptCards(model: ScriptedModel, scripts: Record<string, Reply[]>): void {
  const step: Step = (_, messages) => {
    model.reply(step);
    // A later message may name another card, such as one that this one clashed with.
    const titleIn = (text: string) => Object.keys(scripts).find((title) => text.includes(title));
    const script = scripts[messages.map(titleIn).find(Boolean) ?? ""];
    return script?.shift() ?? { text: "Finished." };
  };
  model.reply(step);
}

export const test = base.extend<{ board: Board }>({
  board: ({ page, porthole }, use) => use(new Board(page, porthole)),
});
