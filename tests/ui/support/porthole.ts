import { execFile, execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { createInterface } from "node:readline";
import type { Methods } from "../../../ui/src/api/protocol.ts";
import type { ScriptedModel } from "./model.ts";

export const REPOSITORY = resolve(import.meta.dirname, "../../..");
export const PROGRAM = process.env.PORTHOLE_BIN ?? join(REPOSITORY, "target/debug/porthole");
const PROVIDER_KEY = /_API_KEY$|^AWS_BEARER_TOKEN_BEDROCK$/;
const LOCAL_PROVIDERS = ["ollama", "lmstudio", "llamacpp", "vllm"];

/** `porthole serve` with a home and a project of its own. */
export class Porthole {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "porthole-ui-")));
  readonly home = join(this.root, "home");
  readonly project: string;
  /** With its token, once started. */
  url = "";
  private readonly model: ScriptedModel;
  private server?: ChildProcess;

  constructor(model: ScriptedModel, projectName = "shop") {
    this.model = model;
    this.project = join(this.root, projectName);
    fs.mkdirSync(this.home);
    fs.mkdirSync(this.project);
    this.configure({});
  }

  /** Writes the user's config: the scripted model, with `settings` over it. */
  configure(settings: { provider?: object; [key: string]: unknown }): void {
    const config = { ...this.model.config, ...settings };
    // A model server that happens to run on this machine must stay out of the tests.
    const nowhere = { options: { baseURL: new URL("/absent", this.model.baseUrl).href } };
    const absent = Object.fromEntries(LOCAL_PROVIDERS.map((id) => [id, nowhere]));
    const text = JSON.stringify(
      { ...config, provider: { ...absent, ...config.provider } },
      null,
      2,
    );
    fs.writeFileSync(join(this.home, "porthole.json"), text);
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [path, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(this.project, path)), { recursive: true });
      fs.writeFileSync(join(this.project, path), text);
    }
  }

  read(path: string): string | undefined {
    const file = join(this.project, path);
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  }

  /** Makes the project a copy of the example, with the packages that are installed in it. */
  copyTeaShop(): void {
    const example = join(REPOSITORY, "examples/tea-shop");
    if (!fs.existsSync(join(example, "node_modules"))) {
      throw new Error("The example has no packages. Run: npm ci --prefix examples/tea-shop");
    }
    fs.cpSync(example, this.project, { recursive: true, verbatimSymlinks: true });
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.project, encoding: "utf8" });
  }

  /** Makes the project a repository, with all that is in it committed. */
  commitProject(): void {
    this.git("init", "--quiet", "--initial-branch=main");
    this.git("config", "user.name", "Test");
    this.git("config", "user.email", "test@example.com");
    this.git("add", ".");
    this.git("commit", "--quiet", "--message=Begin");
  }

  /** The example as a repository whose cards need no network. */
  readyTeaShopForCards(): void {
    this.copyTeaShop();
    this.commitProject();
    const packages = join(REPOSITORY, "examples/tea-shop/node_modules");
    this.configure({ dev: "npm run dev", kanban: { setup: `cp -a '${packages}' .` } });
  }

  async command(...args: string[]): Promise<void> {
    await promisify(execFile)(PROGRAM, args, { cwd: this.project, env: this.environment() });
  }

  /** What the program runs with: this home, and none of the machine's keys. */
  environment(extra: Record<string, string> = {}): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !PROVIDER_KEY.test(name));
    return {
      ...Object.fromEntries(inherited),
      PORTHOLE_HOME: this.home,
      // Keeps out the set-ups that this machine's user has for other agents.
      CLAUDE_CONFIG_DIR: join(this.root, "claude"),
      CODEX_HOME: join(this.root, "codex"),
      // Keeps the tests out of the real keyring.
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(this.root, "no-bus")}`,
      ...extra,
    };
  }

  /** A second start takes the same port, as a person's would. */
  async start(environment: Record<string, string> = {}): Promise<void> {
    const port = this.url ? new URL(this.url).port : "0";
    const server = spawn(PROGRAM, ["serve", "--port", port], {
      cwd: this.root,
      stdio: ["ignore", "pipe", "inherit"],
      env: this.environment(environment),
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      this.url = /http:\S+token=\S+/.exec(line)?.[0] ?? "";
      if (this.url) return;
    }
    throw new Error(`${PROGRAM} ended before it printed its URL`);
  }

  async request<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
  ): Promise<Methods[M]["reply"]> {
    const token = new URL(this.url).searchParams.get("token");
    const response = await fetch(new URL("/api/request", this.url), {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ method, params }),
    });
    if (!response.ok) throw new Error(`${method} failed: ${await response.text()}`);
    return (await response.json()) as Methods[M]["reply"];
  }

  async stop(signal: NodeJS.Signals = "SIGINT"): Promise<void> {
    if (this.server?.kill(signal)) await once(this.server, "exit");
  }

  async dispose(): Promise<void> {
    await this.stop();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
