import type { Page } from "@playwright/test";
import { test as base } from "./board.ts";
import { expect } from "./fixtures.ts";
import type { Panel } from "./panel.ts";

/** Design by hand, as a person uses it. */
export class Design {
  private readonly page: Page;
  private readonly panel: Panel;

  constructor(page: Page, panel: Panel) {
    this.page = page;
    this.panel = panel;
  }

  get root() {
    return this.page.getByRole("region", { name: "Design", exact: true });
  }

  field(name: string) {
    return this.root.getByRole("textbox", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.root.getByRole("button", { name, exact: true });
  }

  async open(): Promise<void> {
    await this.panel.button(/^Design/).click();
    await expect(this.root).toBeVisible();
  }

  /** Where the window shows a point of the page, whose viewport has the whole area's width. */
  async placeOf(x: number, y: number): Promise<[number, number]> {
    const area = await this.panel.root.locator(".browser-split").boundingBox();
    await this.panel.canvas.hover({ force: true });
    const picture = await this.panel.canvas.boundingBox();
    if (!area || !picture) throw new Error("The page is not shown");
    const zoom = picture.width / Math.floor(area.width);
    return [picture.x + x * zoom, picture.y + y * zoom];
  }

  async select(x: number, y: number, label: string): Promise<void> {
    // The picture moves for a moment after Design has opened under it.
    await expect(async () => {
      await this.page.mouse.click(...(await this.placeOf(x, y)));
      const selected = this.root.getByRole("button", { expanded: true });
      await expect(selected).toContainText(label, { timeout: 10_000 });
    }).toPass({ timeout: 60_000 });
  }

  async choose(field: string, token: string | RegExp): Promise<void> {
    await this.button(`Values for ${field}`).click();
    await this.page.getByRole("menuitem", { name: token, exact: true }).click();
  }

  /** The colour that the panel shows at a point of the page, to the nearest of 0 and 255. */
  async colorAt(x: number, y: number): Promise<number[]> {
    const area = await this.panel.root.locator(".browser-split").boundingBox();
    const read = (canvas: HTMLCanvasElement, [left = 0, top = 0, width = 1]: number[]) => {
      const scale = canvas.width / width;
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(canvas, left * scale, top * scale, 1, 1, 0, 0, 1, 1);
      const channels = [...(copy?.getImageData(0, 0, 1, 1).data.slice(0, 3) ?? [])];
      return channels.map((channel) => (channel > 127 ? 255 : 0));
    };
    return this.panel.canvas.evaluate(read, [x, y, area?.width ?? 1]);
  }
}

export const test = base.extend<{ design: Design }>({
  design: ({ page, panel }, use) => use(new Design(page, panel)),
});
