import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";

const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];

/** `part` is a selector, for where the rest of the window has been looked at. */
export async function expectAccessible(page: Page, screen: string, part = "html") {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    // The window has no frames, which are all that axe's slower way is for.
    const axe = new AxeBuilder({ page }).setLegacyMode().include(part).withTags(WCAG_AA);
    const { violations } = await axe.analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(found, `${screen}, ${colorScheme}`).toEqual([]);
  }
}

/** Looks at the topmost dialog once it holds `words`, and closes it. */
export async function expectAccessibleDialog(page: Page, words: string | RegExp) {
  const dialogs = page.locator("dialog[open]");
  await expect(dialogs.last()).toContainText(words);
  await expectAccessible(page, `the dialog with "${String(words)}"`, "dialog[open]");
  const open = await dialogs.count();
  await page.keyboard.press("Escape");
  await expect(dialogs).toHaveCount(open - 1);
}

/** Opens every menu within `area`. */
export async function expectAccessibleMenus(area: Locator) {
  const page = area.page();
  const triggers = await area.locator("[aria-haspopup=menu]:visible").all();
  expect(triggers.length).toBeGreaterThan(0);
  for (const trigger of triggers) {
    await trigger.press("Enter");
    await expect(page.getByRole("menu")).toBeVisible();
    await expectAccessible(page, "a menu", "[role=menu]");
    await page.keyboard.press("Escape");
    await expect(page.getByRole("menu")).toBeHidden();
  }
}

/** Shows every tab of the list with this name. */
export async function expectAccessibleTabs(page: Page, name: string) {
  const tabs = page.getByRole("tablist", { name }).getByRole("tab");
  await expect(tabs.first()).toBeVisible();
  for (const tab of await tabs.all()) {
    await tab.click();
    const panel = `[id="${await tab.getAttribute("aria-controls")}"]`;
    await expect(page.locator(`${panel} .spinner`)).toHaveCount(0);
    await expectAccessible(page, `${name}: ${await tab.textContent()}`, panel);
  }
}
