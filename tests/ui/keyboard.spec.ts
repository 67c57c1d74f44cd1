import type { Locator } from "@playwright/test";
import { button, call, composer, expect, test, transcript } from "./support/fixtures.ts";

const TOTAL_FILE = "src/cart/total.ts";
const FIX = { oldString: "line.tea.price", newString: "line.tea.price * line.quantity" };
const MOST_TABS = 60;

/** Reaches `target` as a person would, and sees that its focus shows. */
async function tabTo(target: Locator, key = "Tab") {
  await expect(target).toBeVisible();
  const hasFocus = () => target.evaluate((element) => element === document.activeElement);
  for (let tabs = 0; tabs < MOST_TABS && !(await hasFocus()); tabs++) {
    await target.page().keyboard.press(key);
  }
  await expect(target).toBeFocused();
  await expect(target).not.toHaveCSS("outline-style", "none");
}

test("the main job is done by keyboard alone", async ({ page, model, porthole }) => {
  const { keyboard } = page;
  porthole.copyTeaShop();
  model.reply(
    call("bash", { command: "npm run dev" }),
    (output) =>
      call("browser", { action: "open", url: /http:\/\/localhost:\d+/.exec(output)?.[0] }),
    call("read", { filePath: TOTAL_FILE }),
    call("edit", { filePath: TOTAL_FILE, ...FIX }),
    { text: "The total now counts quantities." },
    { text: "I see it." },
  );
  await porthole.start();
  await page.goto(porthole.url);

  await test.step("open the project", async () => {
    await tabTo(button(page, /^Open a folder/));
    await keyboard.press("Enter");
    const path = page.getByRole("dialog").getByRole("textbox");
    await expect(path).toBeFocused();
    await expect(path).not.toHaveValue("");
    await keyboard.type(`${porthole.project}\n`);
    await expect(composer(page)).toBeFocused();
  });

  await test.step("ask for the fix, and allow the dev server", async () => {
    await keyboard.type("The cart total is wrong\n");
    await expect(button(page, "Allow for this project")).toBeVisible();
    await keyboard.press("ControlOrMeta+Enter");
    await expect(transcript(page)).toContainText("Done in", { timeout: 90_000 });
    expect(porthole.read(TOTAL_FILE)).toContain(FIX.newString);
  });

  await test.step("pick an element, and ask about it", async () => {
    await keyboard.press("ControlOrMeta+Shift+E");
    const picker = page.getByRole("application", { name: "Pick an element" });
    await expect(picker).toBeFocused();
    await keyboard.press("ArrowDown");
    await expect(picker.getByRole("status")).toContainText(/src\/\S+\.tsx:\d+/);
    await keyboard.press("Enter");
    await expect(composer(page)).toBeFocused();
    await expect(button(page, /^Remove/)).toBeVisible();
    await keyboard.type("Make this bigger\n");
    await expect(transcript(page)).toContainText("I see it.");
    expect(model.messages().at(-1)).toMatch(/src\/\S+\.tsx:\d+/);
  });

  await test.step("look the change over, and take it back", async () => {
    await keyboard.press("ControlOrMeta+2");
    await expect(page.getByRole("tabpanel", { name: "Changes" })).toContainText(FIX.newString);
    await tabTo(button(page, `Revert ${TOTAL_FILE}`));
    await keyboard.press("Enter");
    await tabTo(button(page, "Revert"));
    await keyboard.press("Enter");
    await expect.poll(() => porthole.read(TOTAL_FILE)).not.toContain(FIX.newString);
  });
});
