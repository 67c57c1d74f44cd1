import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { test as base, expect } from "./fixtures.ts";

interface Point {
  x: number;
  y: number;
}

/** The browser panel, used as a person does: by its pixels. */
export class Panel {
  /** Where other programs reach the page, if that is not its address, as for a card. */
  outsideUrl?: string;
  private readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  get root() {
    return this.page.getByRole("region", { name: "Browser", exact: true });
  }

  get address() {
    return this.root.getByRole("textbox", { name: "Address" });
  }

  get canvas() {
    return this.root.getByRole("img", { name: /^The page/ });
  }

  button(name: string | RegExp) {
    return this.root.getByRole("button", { name, exact: true });
  }

  async open(url: string, title: string): Promise<void> {
    await this.address.fill(url);
    await this.address.press("Enter");
    await this.expectTitle(title);
  }

  /** Test pages report what happened to them in their title. */
  async expectTitle(title: string): Promise<void> {
    await expect(this.canvas).toHaveAccessibleName(`The page: ${title}`);
  }

  /** Where the window shows an element, found by laying the same page out in a second browser. */
  async middleOf(selector: string, prepare?: (twin: Page) => Promise<void>): Promise<Point> {
    const stage = this.root.locator(".browser-stage");
    const { width = 0, height = 0, x = 0, y = 0 } = (await stage.boundingBox()) ?? {};
    const viewport = { width: Math.floor(width), height: Math.floor(height) };
    await expect.poll(() => this.canvas.boundingBox()).toMatchObject(viewport);

    const twin = await this.page.context().newPage();
    await twin.setViewportSize(viewport);
    await twin.goto(this.outsideUrl ?? `http://${await this.address.inputValue()}`);
    await prepare?.(twin);
    const box = await twin.locator(selector).first().boundingBox();
    await twin.close();
    if (!box) throw new Error(`${selector} is not shown`);
    return { x: x + box.x + box.width / 2, y: y + box.y + box.height / 2 };
  }

  async hover(selector: string): Promise<void> {
    const { x, y } = await this.middleOf(selector);
    await this.page.mouse.move(x, y);
  }

  async click(selector: string): Promise<void> {
    const { x, y } = await this.middleOf(selector);
    await this.page.mouse.click(x, y);
  }
}

interface Fixtures {
  panel: Panel;
  /** Serves files by their paths on loopback, and gives the origin. `locked` asks for a login. */
  serve: (files: Record<string, string>) => Promise<string>;
}

const MEDIA_TYPES: Record<string, string> = { css: "text/css", js: "text/javascript" };

export const test = base.extend<Fixtures>({
  panel: ({ page }, use) => use(new Panel(page)),
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  serve: async ({}, use) => {
    const served: Record<string, string> = {};
    const server = createServer(({ url = "/", headers }, response) => {
      const path = url.slice(1).split("?")[0] || "index.html";
      if (path === "locked" && !headers.authorization) {
        return void response.writeHead(401, { "www-authenticate": "Basic" }).end();
      }
      const type = MEDIA_TYPES[path.split(".").at(-1) ?? ""] ?? "text/html";
      response.writeHead(path in served ? 200 : 404, { "content-type": `${type}; charset=utf-8` });
      response.end(served[path] ?? "No such file");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(async (files) => {
      Object.assign(served, files);
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    });
    server.close();
    server.closeAllConnections();
  },
});
