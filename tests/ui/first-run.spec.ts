import { button, composer, expect, runTurn, test } from "./support/fixtures.ts";
import { ScriptedModel } from "./support/model.ts";

test.beforeEach(({ porthole }) => porthole.configure({ model: undefined, provider: {} }));

test("two servers with no name are two providers, and each has only its own key", async ({
  page,
  model,
  porthole,
}) => {
  const second = await ScriptedModel.start();
  model.key = second.key = "first-key";
  await porthole.start();
  await page.goto(porthole.url);
  const providers = page.getByRole("list", { name: "Providers" });
  async function connect(baseUrl: string, key: string) {
    await page.getByRole("combobox", { name: "Provider" }).selectOption("Another server");
    await page.getByLabel("Base URL").fill(baseUrl);
    await page.getByLabel("API key").fill(key);
    await button(page, "Test and connect").click();
  }
  await connect(model.baseUrl, "first-key");
  await expect(providers).toContainText("1 model");

  // It would accept the first server's key, so its refusal shows that it was not sent.
  await connect(second.baseUrl, "");
  await expect(page.getByRole("alert")).toContainText("key");
  second.key = undefined;
  await button(page, "Test and connect").click();
  await expect(providers).toContainText("custom-2");
  await expect(providers.getByText("1 model")).toHaveCount(2);
  second.stop();
});

test("a server is tested before it is saved, and then answers", async ({
  page,
  model,
  porthole,
}) => {
  model.key = "right-key";
  await porthole.start();
  await page.goto(porthole.url);
  await expect(page.getByText("No model was found.")).toBeVisible();

  await page.getByLabel("Provider").selectOption("Another server");
  await page.getByLabel("Base URL").fill(model.baseUrl);
  await page.getByLabel("API key").fill("wrong-key");
  await button(page, "Test and connect").click();
  await expect(page.getByRole("alert")).toContainText("key");
  await expect(page.getByLabel("Base URL")).toHaveValue(model.baseUrl);

  await page.getByLabel("API key").fill(" right-key ");
  await button(page, "Test and connect").click();
  await expect(page.getByRole("list", { name: "Providers" })).toContainText("1 model");

  await button(page, /^Open a folder/).click();
  await page.getByLabel("Path").fill(`${porthole.project}-typo`);
  await button(page, "Open").click();
  await expect(page.getByRole("alert")).toContainText("shop-typo");
  await page.getByLabel("Path").fill(porthole.project);
  await button(page, "Open").click();

  await expect(button(page, "Model: custom/coder")).toBeVisible();
  model.reply({ text: "Hello there." });
  await runTurn(page, "Hi", "Hello there.");
});

test("a local server and a key in the environment are found", async ({ page, model, porthole }) => {
  const scripted = { options: { baseURL: model.baseUrl } };
  porthole.configure({ model: undefined, provider: { lmstudio: scripted, groq: scripted } });
  await porthole.start({ GROQ_API_KEY: "from-the-shell" });
  await page.goto(porthole.url);
  const providers = page.getByRole("list", { name: "Providers" });
  await expect(providers).toContainText("LM Studio");
  await expect(providers).toContainText("key from GROQ_API_KEY");
});

test("with no model the example opens, and says what is missing", async ({ page, porthole }) => {
  await porthole.start();
  await page.goto(porthole.url);
  await button(page, /^Open the example/).click();
  await expect(button(page, "Project: tea-shop")).toBeVisible();
  await expect(page.getByText("No model is connected")).toBeVisible();

  await composer(page).fill("The cart total is wrong");
  await composer(page).press("Enter");
  await page.getByRole("alert").getByRole("button", { name: "Connect a model" }).click();
  await expect(page.getByRole("form", { name: "Connect a model" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toHaveValue("The cart total is wrong");
});
