import { expect } from "@playwright/test";
import { once } from "node:events";
import { test } from "../ui/support/fixtures.ts";
import { shellEnvironment } from "../ui/support/terminal.ts";
import { Desktop } from "./desktop.ts";
import { COMPOSER } from "./tea-shop.ts";
import { findWindow, startWindowManager, xdotool } from "./x11.ts";

function onScreen(text: string): string {
  return `//*[contains(@class, 'xterm-rows')][contains(translate(., '\u00a0', ' '), '${text}')]`;
}

const press = (...keys: string[]) => xdotool("key", "--delay", "60", ...keys);
const type = (text: string) => xdotool("type", "--delay", "40", text);

test("vim edits a file in the terminal, and quitting asks while it runs", async ({ porthole }) => {
  porthole.write({ "teas.txt": "assam\nsencha\noolong\n" });
  const manager = await startWindowManager();
  const desktop = new Desktop(porthole);
  try {
    await desktop.open(shellEnvironment(porthole));
    await desktop.find(COMPOSER);
    await xdotool("windowactivate", "--sync", await findWindow("Porthole"));
    await press("ctrl+grave");
    await desktop.find(onScreen("ready$"));
    await type("vim -u DEFAULTS teas.txt\n");
    await desktop.find(onScreen("oolong"));

    // Down a line, delete it, undo, redo, and then a block insert.
    await press("Down", "d", "d", "u", "ctrl+r", "g", "g", "ctrl+v", "j", "I");
    await type("tea: ");
    await press("Escape");
    await desktop.find(onScreen("tea: oolong"));
    await test.info().attach("vim", { body: await desktop.screenshot(), contentType: "image/png" });

    await press("ctrl+q");
    await xdotool("windowactivate", "--sync", await findWindow("Quit Porthole\\?"));
    await press("Escape");
    await xdotool("windowactivate", "--sync", await findWindow("Porthole"));

    await type(":wq\n");
    await expect.poll(() => porthole.read("teas.txt")).toBe("tea: assam\ntea: oolong\n");
    await desktop.find(onScreen("ready$ vim"));

    await test.step("what is found can be copied and pasted", async () => {
      await press("ctrl+shift+f");
      await desktop.find("//*[@role='search']");
      await type("teas.txt");
      await desktop.find("//*[@role='search'][contains(., '1 of 1')]");
      await press("Escape", "ctrl+shift+c");
      await type("cat ");
      await press("ctrl+shift+v");
      await desktop.find(onScreen("cat teas.txt"));
    });
  } finally {
    await desktop.close();
    manager.kill();
    await once(manager, "exit");
  }
});
