import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { call, MODEL } from "../ui/support/model.ts";
import { fixTheShop, type Guest } from "./guest-job.ts";
import { test } from "./tea-shop.ts";

const PROGRAMS = join(import.meta.dirname, "guests/node_modules/.bin");

const OPENCODE: Guest = {
  id: "acp/opencode",
  toolName: (tool) => `porthole_${tool}`,
  edit: (filePath, oldString, newString) => [
    call("read", { filePath }),
    call("edit", { filePath, oldString, newString }),
  ],
};

test("the real opencode fixes the cart, and is undone", async ({ desktop, model, porthole }) => {
  const scripted = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: model.baseUrl, apiKey: "none" },
    models: { [MODEL]: {} },
  };
  const environment = {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: `scripted/${MODEL}`, provider: { scripted } }),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
  // It reaches the scripted model and nothing else.
  const network = { "*": "deny", [`localhost:${new URL(model.baseUrl).port}`]: "allow" };
  porthole.configure({ acp: { opencode: { environment } }, permission: { network } });
  const home = join(porthole.root, "user");
  mkdirSync(home);

  await desktop.open({ HOME: home, PATH: `${PROGRAMS}${delimiter}${process.env.PATH}` });
  await fixTheShop(OPENCODE, { desktop, model, porthole });
});
