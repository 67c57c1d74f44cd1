// The main job, done by another agent whose model is scripted.

import { expect, test } from "@playwright/test";
import { call, type Reply, type ScriptedModel } from "../ui/support/model.ts";
import type { Porthole } from "../ui/support/porthole.ts";
import type { Desktop } from "./desktop.ts";
import { COMPOSER, inTranscript, pointAtSencha, TOTAL_FILE } from "./tea-shop.ts";

export interface Guest {
  /** Its name in the model picker. */
  id: string;
  /** What its model calls a tool of Porthole's MCP server. */
  toolName: (tool: string) => string;
  /** The calls of its own tools that replace `before` in a file. */
  edit: (path: string, before: string, after: string) => Reply[];
}

const ADD_SENCHA = { action: "click", role: "button", name: "Add Sencha to cart" };
const TWO_TINS = [
  ADD_SENCHA,
  ADD_SENCHA,
  { action: "expect", selector: "#cart-total", text: "€14.00" },
];

export async function fixTheShop(
  guest: Guest,
  { desktop, model, porthole }: { desktop: Desktop; model: ScriptedModel; porthole: Porthole },
): Promise<void> {
  const ours = (tool: string, args: object) => call(guest.toolName(tool), args);
  const told = () => model.messages().join("\n");
  const original = porthole.read(TOTAL_FILE);
  let url = "";

  await test.step("it is chosen as a model, and opens the shop in our browser", async () => {
    await desktop.click("//button[starts-with(@aria-label, 'Model')]");
    await desktop.click(`//*[starts-with(@role, 'menuitem')][contains(., '${guest.id}')]`);
    await desktop.find("//summary[contains(., 'What Porthole cannot do')]");
    model.reply(
      ours("app", {}),
      (_, messages) => {
        url = /http:\/\/localhost:\d+/.exec(messages.slice(-3).join("\n"))?.[0] ?? "";
        return ours("browser", { action: "open", url });
      },
      { text: "The shop is open." },
    );
    await desktop.submit(COMPOSER, "Open the shop.");
    await desktop.click("//button[contains(., 'Allow for this project')]");
    await desktop.find(inTranscript("Done in"));
    expect(told()).toContain("Add Sencha to cart");
  });

  await test.step("from a pick, and sent back by its proof, it fixes the total", async () => {
    await pointAtSencha(desktop);
    await desktop.clickAtPointer();
    await desktop.find("//button[starts-with(@aria-label, 'Remove AddToCart.tsx')]");
    model.reply(
      ours("proof", { action: "save", name: "two-tins", url, steps: TWO_TINS }),
      { text: "That should do." },
      ...guest.edit(
        `${porthole.project}/${TOTAL_FILE}`,
        "sum + line.tea.price",
        "sum + line.tea.price * line.quantity",
      ),
      { text: "The total now counts every tin." },
    );
    await desktop.submit(COMPOSER, "Two clicks on this give the wrong total.");
    await desktop.find(inTranscript("counts every tin"));
    await desktop.find("//button[contains(., 'Review 2 files')]");

    expect(told(), "its session went on").not.toContain("This chat began before you joined");
    expect(told()).toContain("The shop is open.");
    expect(told()).toContain("src/cart/AddToCart.tsx:");
    expect(told()).toContain("Fix the cause, and leave the proof as it is.");
    expect(porthole.read(TOTAL_FILE)).toContain("line.tea.price * line.quantity");
  });

  await test.step("its work is undone", async () => {
    // The button moves while the proof's pictures load.
    const undo = "//*[@role='log']//button[normalize-space() = 'Undo']";
    await expect(() => desktop.click(undo)).toPass({ timeout: 30_000 });
    await desktop.click("//*[@role='menuitem'][contains(., 'Files and conversation')]");
    await desktop.find("//button[normalize-space() = 'Redo']");
    expect(porthole.read(TOTAL_FILE)).toBe(original);
  });
}
