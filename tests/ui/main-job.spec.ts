import {
  button,
  call,
  composer,
  expect,
  runTurn,
  send,
  showTab,
  test,
  transcript,
} from "./support/fixtures.ts";

const ADD_SENCHA = { action: "click", selector: "[aria-label='Add Sencha to cart']" };
const READ_TOTAL = {
  action: "evaluate",
  expression: "document.querySelector('#cart-total').textContent",
};

test("the agent fixes the tea shop's cart, and a pick starts the next prompt", async ({
  page,
  model,
  porthole,
  openWindow,
}) => {
  porthole.copyTeaShop();
  const fix = { oldString: "line.tea.price", newString: "line.tea.price * line.quantity" };
  model.reply(
    call("bash", { command: "npm run dev" }),
    (output) =>
      call("browser", { action: "open", url: /http:\/\/localhost:\d+/.exec(output)?.[0] }),
    { calls: [ADD_SENCHA, ADD_SENCHA, READ_TOTAL].map((args) => ({ name: "browser", args })) },
    call("read", { filePath: "src/cart/total.ts" }),
    call("edit", { filePath: "src/cart/total.ts", ...fix }),
    call("browser", { action: "reload" }),
    call("browser", { action: "wait", text: "Total" }),
    call("browser", READ_TOTAL),
    { text: "The total now counts quantities." },
  );
  await openWindow();
  await send(page, "The cart total is wrong");
  await button(page, "Allow for this project").click();
  await expect(transcript(page)).toContainText("counts quantities", { timeout: 90_000 });

  const totals = model.messages().flatMap((text) => /^"?(€[\d.]+)/.exec(text)?.[1] ?? []);
  expect(totals).toEqual(["€7.00", "€14.00"]);
  await expect(page.getByRole("group", { name: "Changes to src/cart/total.ts" })).toContainText(
    fix.newString,
  );
  await button(page, /^Opened/).click();
  await expect(page.getByRole("img", { name: "What the agent saw" })).toBeVisible();

  await button(page, "Pick").click();
  await page.getByRole("img", { name: /^The page/ }).click({ force: true });
  await expect(composer(page)).toBeFocused();
  model.reply({ text: "I see it." });
  await runTurn(page, "Make this bigger", "I see it.");
  expect(model.messages().at(-1)).toMatch(/src\/\S+\.tsx:\d+/);
});

test("the tour needs no model, says that it is played from a file, and really fixes the bug", async ({
  page,
  model,
  porthole,
}) => {
  test.slow();
  porthole.configure({ model: undefined, provider: {} });
  await porthole.start({ npm_config_prefer_offline: "true" });
  await page.goto(porthole.url);
  await button(page, /^Take the tour/).click();
  await expect(page.getByText("replies are played from a file. The commands")).toBeVisible();

  await page.addLocatorHandler(
    button(page, /^Allow (once|for this project)/),
    (allow) => allow.click(),
    {
      noWaitAfter: true,
    },
  );
  await expect(transcript(page)).toContainText("That was the tour", { timeout: 240_000 });
  await expect(transcript(page)).toContainText("returned this value");
  await expect(button(page, /^Changed: output#cart-total/)).toBeVisible();
  await expect(await showTab(page, "Changes")).toContainText("line.tea.price * line.quantity");
  expect(model.requests).toEqual([]);
});
