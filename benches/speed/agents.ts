import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Call } from "./model.ts";

export const PROMPT = "Do the task.";
const KEY = "no-real-key";

export interface Setting {
  home: string;
  modelUrl: string;
  /** Given for a job that needs a browser. */
  chromium?: string;
}

/** A product that takes a prompt. Jobs write their calls for Porthole's tools. */
export interface Agent {
  name: string;
  program: string;
  /** The arguments that run one turn. */
  run: string[];
  /** Writes its config, and gives the variables that it needs. */
  configure(setting: Setting): Record<string, string>;
  translate(call: Call): Call;
}

/** What a job changes in an agent's usual config. */
export interface Variant {
  /** The model takes images. */
  sees?: boolean;
  config?: object;
}

function sharedConfig(baseURL: string, provider: object, { sees, config }: Variant) {
  const modalities = { input: sees ? ["text", "image"] : ["text"], output: ["text"] };
  const models = { instant: { limit: { context: 1_000_000, output: 4000 }, modalities } };
  const local = { ...provider, options: { baseURL, apiKey: KEY }, models };
  return { model: "local/instant", provider: { local }, ...config };
}

/** With its defaults, so the sandbox, checkpoints and the event log are on. */
export function porthole(program: string, variant: Variant = {}): Agent {
  return {
    name: "Porthole",
    program,
    run: ["run", PROMPT],
    configure({ home, modelUrl, chromium }) {
      const config = {
        ...sharedConfig(modelUrl, { protocol: "openai-responses" }, variant),
        permission: { edit: "allow", bash: "allow", browser: "allow" },
        browser: { executable: chromium },
        kanban: { parallel: 8 },
      };
      writeFileSync(join(home, "porthole.json"), JSON.stringify(config));
      return { PORTHOLE_HOME: home };
    },
    translate: (call) => call,
  };
}

/** Its browser is Playwright MCP. */
export function opencode(program: string, playwrightMcp?: string, variant: Variant = {}): Agent {
  return {
    name: "opencode",
    program,
    run: ["run", "--pure", PROMPT],
    configure({ home, modelUrl, chromium }) {
      const command = [process.execPath, playwrightMcp, "--headless", "--no-sandbox"];
      command.push(`--executable-path=${chromium}`, `--user-data-dir=${join(home, "profile")}`);
      const config = {
        ...sharedConfig(modelUrl, { npm: "@ai-sdk/openai" }, variant),
        permission: { edit: "allow", bash: "allow" },
        mcp: chromium ? { page: { type: "local", command } } : {},
      };
      return {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
      };
    },
    translate({ name, args }) {
      if (name === "browser") return forPlaywright(args);
      return { name, args: name === "bash" ? { ...args, description: "A command" } : args };
    },
  };
}

function forPlaywright({ action, url, ref, value }: Call["args"]): Call {
  if (action === "open") return { name: "page_browser_navigate", args: { url } };
  if (action === "click") return { name: "page_browser_click", args: { target: ref } };
  if (action === "fill") return { name: "page_browser_type", args: { target: ref, text: value } };
  return { name: "page_browser_snapshot", args: {} };
}

/** With its sandbox on. It has a shell, and no tools for files. */
export function codex(program: string): Agent {
  return {
    name: "Codex",
    program,
    run: ["exec", "--sandbox", "workspace-write", PROMPT],
    configure({ home, modelUrl }) {
      const config = `
        model = "instant"
        model_provider = "local"
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.local = { name = "local", base_url = "${modelUrl}" }
      `;
      writeFileSync(join(home, "config.toml"), config);
      return { CODEX_HOME: home };
    },
    translate: ({ args }) => ({ name: "exec_command", args: { cmd: args.command, login: false } }),
  };
}
