import type { Locator } from "@playwright/test";
import { WaylandSession } from "../wayland/session.ts";
import { test as base, button, call, expect, runTurn } from "./support/fixtures.ts";

const test = base.extend<{ sway: WaylandSession }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  sway: async ({}, use) => {
    const sway = new WaylandSession("sway");
    try {
      await sway.begin('--config-file="$TESTS/bus.conf"', '"$TESTS/sway-session"');
      await use(sway);
    } finally {
      sway.end();
    }
  },
});

test.skip(process.platform !== "linux", "It needs a Wayland compositor");

async function startPortals(sway: WaylandSession): Promise<void> {
  for (const [program, name] of [
    ["xdg-desktop-portal-wlr", "impl.portal.desktop.wlr"],
    ["xdg-desktop-portal", "portal.Desktop"],
  ] as const) {
    sway.start(program);
    await sway.run(`gdbus wait --session org.freedesktop.${name}`);
  }
}

/** The picture's size, and the colours near its top left and bottom right corners. */
function describe(picture: Locator): Promise<string> {
  return picture.evaluate(async (image: HTMLImageElement) => {
    await image.decode();
    const { naturalWidth: width, naturalHeight: height } = image;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy?.drawImage(image, 0, 0);
    const colour = (x: number, y: number) => copy?.getImageData(x, y, 1, 1).data.slice(0, 3).join();
    return `${width}×${height} ${colour(4, 4)} ${colour(width - 4, height - 4)}`;
  });
}

test("on Wayland screenshots come from the portal, and a missing one is named", async ({
  page,
  porthole,
  model,
  sway,
  openWindow,
}) => {
  porthole.configure({ permission: { computer: "allow", screenshot: "allow" } });
  await openWindow(sway.variables);
  let turn = 0;
  const resultOf = async (tool: string, args: object) => {
    turn += 1;
    model.reply(call(tool, args), { text: `Done ${turn}.` });
    await runTurn(page, "Use the desktop", `Done ${turn}.`);
    return model.messages().slice(-2).join("\n");
  };

  expect(await resultOf("screenshot", {})).toContain("has no Screenshot portal");
  await startPortals(sway);
  expect(await resultOf("screenshot", { monitor: 2 })).toContain("monitor 2 of 2, at 1024×768");
  expect(await resultOf("screenshot", { window: "Files" })).toContain("no picture of one window");
  // The back end for sway takes pictures, and sends no input.
  const typing = { action: "type", text: "x" };
  expect(await resultOf("computer", typing)).toContain("has no RemoteDesktop portal");

  const attached = page.locator(".composer img");
  for (const name of [/^Monitor 1/, /^Monitor 2/]) {
    await button(page, "Attach a screenshot").click();
    await page.getByRole("menuitem", { name }).click();
  }
  await expect(attached).toHaveCount(2);
  expect([await describe(attached.first()), await describe(attached.last())].sort()).toEqual([
    "1280×960 0,0,255 0,0,255",
    "1600×1200 255,0,0 255,0,0",
  ]);
});
