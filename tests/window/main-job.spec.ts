import { expect } from "@playwright/test";
import { call } from "../ui/support/model.ts";
import {
  askForTheFix,
  COMPOSER,
  inTranscript,
  PAGE,
  pointAtSencha,
  scriptTheFix,
  test,
  TOTAL_FILE,
} from "./tea-shop.ts";

/** Runs in the window. The shop's background is a warm off-white, unlike a blank page's. */
function showsTheShop(canvas: HTMLElement): boolean {
  const copy = document.createElement("canvas").getContext("2d");
  copy?.drawImage(canvas as HTMLCanvasElement, 0, 0);
  const [red = 0, , blue = 0] = copy?.getImageData(4, 4, 1, 1).data ?? [];
  return red > 235 && red - blue > 6;
}

test("the agent fixes the cart in the real window, and a pick becomes context", async ({
  desktop,
  model,
  porthole,
}) => {
  await desktop.open();

  await test.step("one approval leads to the fix, checked in the browser", async () => {
    scriptTheFix(model);
    const expression = "document.querySelector('#cart-total').textContent";
    model.reply(
      call("browser", { action: "reload" }),
      call("browser", { action: "wait", text: "Total" }),
      call("browser", { action: "evaluate", expression }),
      { text: "The total now counts every tin." },
    );
    await askForTheFix(desktop);
    await desktop.find(inTranscript("counts every tin"));

    expect(porthole.read(TOTAL_FILE)).toContain("sum + line.tea.price * line.quantity");
    expect(model.messages()).toContainEqual(expect.stringMatching(/^"?€14\.00/));
    await expect.poll(() => desktop.evaluate(PAGE, showsTheShop)).toBe(true);
  });

  await test.step("after a reload, the chat and the page are back", async () => {
    await desktop.reload();
    await desktop.find(inTranscript("counts every tin"));
    await expect.poll(() => desktop.evaluate(PAGE, showsTheShop)).toBe(true);
  });

  await test.step("a pick becomes a chip, and tells the model the source line", async () => {
    const source = porthole.read("src/cart/AddToCart.tsx") ?? "";
    const line = source.split("\n").findIndex((text) => text.includes("<button")) + 1;
    await pointAtSencha(desktop);
    await desktop.clickAtPointer();
    await desktop.find(`//button[@aria-label='Remove AddToCart.tsx:${line}']`);

    model.reply({ text: "That button adds one tin." });
    await desktop.submit(COMPOSER, "What does this do?");
    await desktop.find(inTranscript("adds one tin"));
    expect(model.messages().at(-1)).toContain(`src/cart/AddToCart.tsx:${line}`);
  });

  await test.step("the dev server ends with the window", async () => {
    const shop = /http:\/\/localhost:\d+/.exec(model.messages().at(-1) ?? "")?.[0] ?? "";
    expect((await fetch(shop)).ok).toBe(true);
    await desktop.close();
    await expect(fetch(shop)).rejects.toThrow();
  });
});
