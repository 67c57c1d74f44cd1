import assert from "node:assert/strict";
import { join } from "node:path";
import { opencode, porthole, type Agent } from "../agents.ts";
import { Blog } from "../blog.ts";
import type { Figures } from "../figures.ts";
import { Installation } from "../installation.ts";
import type { Call } from "../model.ts";
import type { Field } from "../parts.ts";
import { start } from "../process.ts";
import { newFolder, repositoryOf } from "../scratch.ts";

const LOGIN = { Email: "ada@example.com", Password: "first-flush-1842" };
const POST = { Title: "Cold brew", Summary: "Overnight", Text: "Leave it cold.", Tags: "summer" };

/** On each page, the fields to fill and the control to click. */
const PAGES: [Record<string, string>, string][] = [
  [{}, "Sign up"],
  [{ Username: "ada", ...LOGIN }, "Create account"],
  [LOGIN, "Enter"],
  [{}, "New post"],
  [POST, "Publish"],
];

interface Entry {
  name: string;
  ref: string;
  value: string;
}

/** The calls of one reply of the model. */
type Reply = Call[];

/** The fewest replies by which a product does each thing. */
interface Driver {
  open(url: string): Reply;
  picture: Reply[];
  submit(entries: Entry[], ref: string): Reply[];
  /** For a result that does not hold the page. */
  read: Reply;
}

function browser(args: Call["args"]): Call {
  return { name: "browser", args };
}

const PORTHOLE: Driver = {
  open: (url) => [browser({ action: "open", url })],
  // It comes with `open`.
  picture: [],
  submit(entries, ref) {
    const fields = entries.map(({ ref, value }) => ({ ref, value }));
    const fills = fields.length > 0 ? [browser({ action: "fill", fields })] : [];
    return [[...fills, browser({ action: "click", ref })]];
  },
  read: [browser({ action: "snapshot" })],
};

/** Each call has a reply of its own, since nothing promises that MCP calls run in their order. */
const PLAYWRIGHT_MCP: Driver = {
  ...PORTHOLE,
  picture: [[{ name: "page_browser_take_screenshot", args: {} }]],
  submit(entries, ref) {
    const fields = entries.map(({ name, ref, value }) => ({
      name,
      type: "textbox",
      target: ref,
      value,
    }));
    const fills = fields.length > 0 ? [[{ name: "page_browser_fill_form", args: { fields } }]] : [];
    return [...fills, [browser({ action: "click", ref })]];
  },
};

/** One shell call does all that a page needs, and lists only the controls of the next. */
function agentBrowser(project: string, sees: boolean): Driver {
  const shell = (...commands: string[]): Reply => {
    const command = commands.map((words) => `agent-browser ${words}`).join(" && ");
    return [{ name: "bash", args: { command } }];
  };
  const filePath = join(project, "page.png");
  return {
    open: (url) => shell(`open ${url}`, ...(sees ? [`screenshot ${filePath}`] : []), "snapshot -i"),
    picture: [[{ name: "read", args: { filePath } }]],
    submit(entries, ref) {
      const fills = entries.map(({ ref, value }) => `fill @${ref} "${value}"`);
      return [shell(...fills, `click @${ref}`, "snapshot -i")];
    },
    read: shell("snapshot -i"),
  };
}

function refIn(page: string, name: string): string | undefined {
  return new RegExp(`(?:button|link|textbox) "${name} ?".*ref=(\\w+)`).exec(page)?.[1];
}

/** Yields each reply, and is given the result of its last call. */
function* repliesOf(driver: Driver, url: string, sees: boolean): Generator<Reply, void, string> {
  let page = yield driver.open(url);
  for (const reply of sees ? driver.picture : []) yield reply;
  for (const [values, control] of PAGES) {
    if (!refIn(page, control)) page = yield driver.read;
    const refOf = (name: string) => refIn(page, name) ?? assert.fail(`No ${name} in: ${page}`);
    const entries = Object.entries(values).map(([name, value]) => ({
      name,
      value,
      ref: refOf(name),
    }));
    for (const reply of driver.submit(entries, refOf(control))) page = yield reply;
  }
  const published = `Published: ${POST.Title}`;
  if (!page.includes(published)) page = yield driver.read;
  assert.ok(page.includes(published), page);
}

async function job(installation: Installation, driver: Driver, sees: boolean): Promise<Figures> {
  const blog = await Blog.start();
  const replies = repliesOf(driver, blog.url, sees);
  const script = (results: string[]) => replies.next(results.at(-1) ?? "").value ?? undefined;
  const { exchanges, firstTokens } = await installation.turn(script).finally(() => blog.stop());
  const last = exchanges.at(-1);
  assert.deepEqual(blog.posts, [POST]);
  assert.ok(last && last.pictures > 0 === sees, `The model got ${last?.pictures} pictures.`);
  return {
    "all requests together, tokens": exchanges.reduce((sum, { tokens }) => sum + tokens, 0),
    "added to the context, tokens": last.tokens - firstTokens,
    "the last request, tokens": last.tokens,
    requests: exchanges.length,
    pictures: last.pictures,
  };
}

/** agent-browser has no agent, so opencode runs its commands. */
async function jobByAgentBrowser(host: Agent, program: string, chromium: string, sees: boolean) {
  const [project, home] = [repositoryOf(0), newFolder()];
  await start("ln", ["-s", program, join(home, "agent-browser")]).output;
  const PATH = `${home}:${process.env.PATH}`;
  const env = { PATH, HOME: home, AGENT_BROWSER_EXECUTABLE_PATH: chromium };
  try {
    return await job(
      new Installation(host, project, undefined, env),
      agentBrowser(project, sees),
      sees,
    );
  } finally {
    await start(program, ["close"], { cwd: home, env }).output;
  }
}

export function browserJobs(field: Field, sees: boolean): Record<string, () => Promise<Figures>> {
  const { chromium, playwrightMcp, agentBrowser } = field;
  const jobOf = (agent: Agent, driver: Driver) => () =>
    job(new Installation(agent, repositoryOf(0), chromium), driver, sees);
  const jobs = { Porthole: jobOf(porthole(field.porthole.program, { sees }), PORTHOLE) };
  const host = field.opencode && opencode(field.opencode.program, playwrightMcp, { sees });
  return {
    ...jobs,
    ...(host && playwrightMcp && { "Playwright MCP": jobOf(host, PLAYWRIGHT_MCP) }),
    ...(host &&
      agentBrowser && {
        "agent-browser": () => jobByAgentBrowser(host, agentBrowser, chromium, sees),
      }),
  };
}
