import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { button, expect, test as base } from "./support/fixtures.ts";
import { OpenAi, type Twist } from "./support/openai.ts";
import { PROGRAM, type Porthole } from "./support/porthole.ts";

const test = base.extend<{ openAi: OpenAi }>({
  openAi: async ({ porthole }, use) => {
    const openAi = await OpenAi.start();
    const agent = { build: { temperature: 0.2, top_p: 0.9 } };
    porthole.configure({ model: undefined, provider: openAi.config, agent });
    await use(openAi);
    openAi.stop();
    expect(openAi.faults).toEqual([]);
  },
});

/** Starts the command line, with all of its log on. */
function start(porthole: Porthole, ...args: string[]) {
  const env = porthole.environment({ PORTHOLE_LOG: "porthole=trace" });
  const child = spawn(PROGRAM, args, { cwd: porthole.project, env });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  }
  const ended = once(child, "close").then(([code]) => ({ code: code as number, output }));
  return { child, ended, output: () => output };
}

function run(porthole: Porthole, ...args: string[]) {
  const { child, ended } = start(porthole, ...args);
  child.stdin.end();
  return ended;
}

async function startSignIn(porthole: Porthole, ...flags: string[]) {
  const login = start(porthole, "auth", "login", "chatgpt", ...flags);
  const page = /^(http\S+)\n/m;
  await expect.poll(login.output, { intervals: [25] }).toMatch(page);
  return { ...login, url: page.exec(login.output())?.[1] ?? "" };
}

async function signIn(porthole: Porthole, ...flags: string[]) {
  const { url, ended } = await startSignIn(porthole, ...flags);
  await fetch(url);
  return ended;
}

function filesThatHold(folder: string, secrets: string[]): string[] {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => {
    const path = join(folder, name);
    const bytes = fs.statSync(path).isFile() ? fs.readFileSync(path) : Buffer.of();
    return secrets.some((secret) => bytes.includes(secret));
  });
}

test("a plan works a turn, and its tokens are in one private file", async ({
  porthole,
  openAi,
}) => {
  const login = await signIn(porthole);
  expect(login.output).toContain("You are using your ChatGPT plan");
  const models = await run(porthole, "models");
  expect(models.output).toMatch(/chatgpt\/gpt-next +272000 tokens +images\nchatgpt\/gpt-6.2-sol/);
  expect(models.output).not.toContain("reviewer");

  const file = join("data", "keys", "chatgpt.json");
  openAi.steps.push(
    { call: { name: "bash", args: { command: "env" } } },
    { call: { name: "read", args: { filePath: join(porthole.home, file) } } },
    { call: { name: "tool_search", args: { query: "select:think" } } },
    { call: { name: "think", args: { thought: "Tea." } } },
    { text: "Brewed." },
    { code: "subscription_sharing_invalid_user", status: 401 },
    { code: "subscription_sharing_invalid_user", status: 401 },
  );
  const turn = await run(porthole, "run", "--json", "Go");
  expect(turn).toMatchObject({ code: 0, output: expect.stringContaining("Brewed.") });
  expect(JSON.stringify(openAi.requests.at(-1))).toContain("PATH=");
  const refused = await run(porthole, "run", "Again");
  expect(refused.output).toContain("Refused: Bearer [hidden]). Sign in again");

  const seen = JSON.stringify([login, models, turn, refused, openAi.requests]);
  expect(openAi.secrets.filter((secret) => seen.includes(secret))).toEqual([]);
  expect(filesThatHold(porthole.home, openAi.secrets)).toEqual([file]);
  expect(fs.statSync(join(porthole.home, file)).mode & 0o777).toBe(0o600);

  for (const status of [429, undefined]) {
    const before = openAi.requests.length;
    openAi.steps.push({ code: "subscription_sharing_usage_limit_exceeded", status });
    const limited = await run(porthole, "run", "More");
    expect(limited.output).toContain("chatgpt.com/settings/usage");
    expect([limited.code, openAi.requests.length]).toEqual([1, before + 1]);
  }

  // A trusted project may name another server, which then gets no token.
  const elsewhere = {
    chatgpt: { options: { baseURL: openAi.origin.replace("127.0.0.1", "localhost") } },
  };
  porthole.write({ "porthole.json": JSON.stringify({ provider: elsewhere }) });
  expect((await run(porthole, "run", "--trust", "Go")).output).toContain("not signed in");
});

test("processes take turns to renew, and only OpenAI's word ends a sign-in", async ({
  porthole,
  openAi,
}) => {
  await signIn(porthole);
  openAi.accessTokens.clear();
  // The second process gets time to use the same refresh token, if it would.
  openAi.onRefresh = () => pause(700);
  const both = await Promise.all([run(porthole, "run", "One"), run(porthole, "run", "Two")]);
  expect([both.map(({ code }) => code), openAi.refreshes]).toEqual([[0, 0], 1]);

  openAi.accessTokens.clear();
  openAi.tokenLife = 120;
  const stopped = start(porthole, "run", "--model", "chatgpt/gpt-next", "Three");
  stopped.child.stdin.end();
  openAi.onRefresh = () => pause(500, stopped.child.kill("SIGINT"));
  await stopped.ended;
  openAi.onRefresh = undefined;

  // The token is near its end, and still serves while it cannot be renewed.
  openAi.signInIsDown = true;
  expect(await run(porthole, "run", "Four")).toMatchObject({ code: 0 });
  [openAi.signInIsDown, openAi.tokenLife] = [false, 3600];
  expect(await run(porthole, "run", "Five")).toMatchObject({ code: 0 });
  expect(openAi.refreshes).toBe(3);

  openAi.accessTokens.clear();
  openAi.refreshTokens.clear();
  expect((await run(porthole, "run", "Six")).output).toContain("porthole auth login chatgpt");
  expect(filesThatHold(porthole.home, openAi.secrets)).toEqual([]);
});

test("a sign-in that fails keeps no token, and registers only once", async ({
  porthole,
  openAi,
}) => {
  const twists: [Twist, string][] = [
    ["declines", "declined"],
    ["has a free account", "Plus or Pro"],
    ["forges the signature", "did not sign"],
    [{ claims: { nonce: "old" } }, "of another sign-in"],
    [{ claims: { aud: "oaiapp_other" } }, "of another sign-in"],
    [{ claims: { iss: "https://other.example" } }, "of another sign-in"],
    [{ claims: { exp: 1 } }, "expired"],
    ["withholds the plan", "did not let Porthole use"],
    [{ claims: { sub: "someone-else" } }, "--other-account"],
  ];
  for (const [twist, words] of twists) {
    openAi.twist = twist;
    expect(await signIn(porthole)).toEqual({ code: 1, output: expect.stringContaining(words) });
  }
  expect(filesThatHold(porthole.home, openAi.secrets)).toEqual([]);
  expect([openAi.clients.size, openAi.authorizations.at(-1)?.prompt]).toEqual([1, "consent"]);

  openAi.twist = undefined;
  const interrupted = await startSignIn(porthole);
  interrupted.child.kill("SIGINT");
  expect((await interrupted.ended).code).toBe(130);

  // A browser on another machine cannot come back, so its address is pasted.
  const { url, child, ended } = await startSignIn(porthole);
  const back = (await fetch(url, { redirect: "manual" })).headers.get("location") ?? "";
  expect((await fetch(back.replace("state=", "state=x"))).status).toBe(400);
  child.stdin.write(`nonsense\n${back}\n`);
  expect(await ended).toEqual({ code: 0, output: expect.stringContaining("Paste the whole") });
});

test("another account replaces the first, and a sign-out revokes", async ({ porthole, openAi }) => {
  await signIn(porthole);
  openAi.email = "grace@example.com";
  expect((await signIn(porthole, "--other-account")).code).toBe(0);
  expect([openAi.clients.size, openAi.refreshTokens.size]).toEqual([2, 1]);
  expect((await run(porthole, "auth")).output).toContain("signed in as grace@example.com");

  expect((await run(porthole, "auth", "logout", "chatgpt")).code).toBe(0);
  expect(openAi.refreshTokens.size).toBe(0);
  expect((await run(porthole, "run", "Go")).output).toContain("not signed in");

  await signIn(porthole);
  expect([openAi.clients.size, openAi.authorizations.at(-1)?.prompt]).toEqual([2, undefined]);
  openAi.signInIsDown = true;
  expect((await run(porthole, "auth", "logout", "chatgpt")).output).toContain("did not confirm");
  expect(filesThatHold(porthole.home, openAi.secrets)).toEqual([]);
});

test("the first screen signs in after a cancel, and Settings corrects a model", async ({
  page,
  porthole,
  openAi,
}) => {
  await porthole.start();
  await page.goto(porthole.url);
  await page.context().route("**/authorize?*", (route) => route.fulfill({ body: "Log in" }));
  const opened = page.context().waitForEvent("page");
  await button(page, "Continue with ChatGPT").click();
  const abandoned = await opened;
  await abandoned.waitForURL("**/authorize?*");
  await button(page, "Cancel").click();
  await expect(button(page, "Continue with ChatGPT")).toBeEnabled();
  await expect(fetch(abandoned.url())).rejects.toThrow();

  await page.context().unrouteAll();
  await button(page, "Continue with ChatGPT").click();
  await expect(page.getByText("You’re using your ChatGPT plan")).toBeVisible();
  const providers = page.getByRole("list", { name: "Providers" });
  await expect(providers).toContainText("2 models · Signed in as ada@example.com");

  await page.keyboard.press("ControlOrMeta+,");
  const settings = page.getByRole("dialog");
  const window = settings.getByLabel("Context window, in tokens");
  await settings.getByLabel("Model to correct").selectOption("chatgpt/gpt-6.2-sol");
  await window.fill("64000");
  await settings.getByLabel("Sees images").uncheck();
  await settings.getByRole("button", { name: "Save" }).click();
  const listed = async () => (await run(porthole, "models")).output;
  await expect.poll(listed).toMatch(/gpt-6.2-sol +64000 tokens *\n/);
  await settings.getByRole("button", { name: "Use what is detected" }).click();
  await expect(window).toHaveValue("272000");
  await expect(settings.getByLabel("Sees images")).toBeChecked();

  await settings.getByRole("button", { name: "Sign out" }).click();
  await expect(settings.getByRole("button", { name: "Continue with ChatGPT" })).toBeVisible();
  expect(openAi.refreshTokens.size).toBe(0);
});
