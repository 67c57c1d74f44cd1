import type { Agent } from "./agents.ts";
import { measure, type Figures } from "./figures.ts";
import { cards } from "./jobs/cards.ts";
import { firstCheckpoint } from "./jobs/checkpoint.ts";
import { files, filesFloor, readsAndEdits } from "./jobs/files.ts";
import { longPage, page, pageByAgentBrowser } from "./jobs/page.ts";
import { replays, replaysByPlaywright } from "./jobs/replay.ts";
import { sessions } from "./jobs/sessions.ts";
import { shell, shellFloor } from "./jobs/shell.ts";
import { browserJobs } from "./jobs/tokens.ts";
import { cardByHand, cardStarts } from "./jobs/vite-card.ts";
import { FLOOR, printAmounts, printGrowth, printRace } from "./report.ts";

/** What is installed. */
export interface Field {
  porthole: Agent;
  opencode?: Agent;
  codex?: Agent;
  playwrightMcp?: string;
  agentBrowser?: string;
  ripgrep?: string;
  chromium: string;
}

/** What has to look at everything may take ten times as long at ten times the size, and a bit. */
const LINEAR = 12.5;
/** What must not grow has the same allowance for noise. */
const CONSTANT = 1.25;

function each(agents: (Agent | undefined)[], job: (agent: Agent) => Promise<Figures>) {
  const installed = agents.filter((agent) => agent !== undefined);
  return Object.fromEntries(installed.map((agent) => [agent.name, () => job(agent)]));
}

function atTenTimes(size: number, job: (size: number) => Promise<Figures>) {
  const sizes = [size, size * 10];
  return Object.fromEntries(sizes.map((it) => [`at ${it.toLocaleString("en")}`, () => job(it)]));
}

/** Each part measures, and prints its tables with their targets. */
export const PARTS: Record<string, (field: Field, runs: number) => Promise<void>> = {
  async shell({ porthole, opencode, codex }, runs) {
    const contenders = { ...each([porthole, opencode, codex], shell), [FLOOR]: shellFloor };
    printRace("An empty repository", await measure(runs, contenders), {
      "start to first request, ms": 0.25,
      "first request, tokens": 0.55,
      "shell step, ms": 0.25,
      "memory after 40 steps, MB": 0.25,
    });
  },

  async files({ porthole, opencode, ripgrep }, runs) {
    const contenders = each([porthole, opencode], (agent) => files(agent, 20_000));
    if (ripgrep) contenders[FLOOR] = () => filesFloor(20_000);
    printRace("20,000 files", await measure(runs, contenders), {
      "grep step, ms": 0.4,
      "read step, ms": 0.05,
      "edit step, ms": 0.05,
      "shell step, ms": 0.25,
    });
  },

  async page({ porthole, opencode, playwrightMcp, agentBrowser, chromium }, runs) {
    const contenders = each([porthole], (agent) => page(agent, chromium, 100));
    if (opencode && playwrightMcp) {
      contenders["Playwright MCP"] = () => page(opencode, chromium, 100);
    }
    if (agentBrowser) {
      contenders["agent-browser"] = () => pageByAgentBrowser(agentBrowser, chromium, 100);
    }
    printRace("A page of 100 rows", await measure(runs, contenders), {
      "launch and open, ms": 1,
      "click, ms": 0.35,
      "fill, ms": 0.35,
      "snapshot, ms": 0.5,
      "snapshot, tokens": 0.5,
    });
  },

  /** One run each, since filling the large ones takes minutes. */
  async growth({ porthole, chromium }) {
    const byFiles = atTenTimes(20_000, async (count) => ({
      ...(await readsAndEdits(porthole, count)),
      ...(await files(porthole, count)),
    }));
    printGrowth("Files", await measure(1, byFiles), {
      "read step alone, ms": CONSTANT,
      "edit step alone, ms": CONSTANT,
      "grep step, ms": LINEAR,
      "read step, ms": CONSTANT,
      "edit step, ms": CONSTANT,
      "shell step, ms": LINEAR,
      "the first four steps together, ms": LINEAR,
      "memory after 40 steps, MB": LINEAR,
    });
    const bySessions = atTenTimes(100, (count) => sessions(porthole, count));
    printGrowth("Sessions", await measure(1, bySessions), {
      "listing them, ms": LINEAR,
      "searching them, ms": LINEAR,
      "start to first request, ms": CONSTANT,
      "memory at the first request, MB": CONSTANT,
    });
    const byRows = atTenTimes(100, (rows) => longPage(porthole, chromium, rows));
    printGrowth("Rows in a page", await measure(1, byRows), {
      "launch and open, ms": LINEAR,
      "click, ms": LINEAR,
      "fill, ms": LINEAR,
      "snapshot, ms": LINEAR,
      "the proof recorder's part of a click, ms": LINEAR,
    });
  },

  async cards({ porthole }) {
    printAmounts("Eight cards in 20,000 files", await cards(porthole, 20_000), {
      "memory for each card, MB": 10,
    });
  },

  async checkpoint({ porthole }) {
    const { checkpointMs, grepMs } = await firstCheckpoint(porthole, 200_000);
    const figure = "first command, with its checkpoint, ms";
    const results = { Porthole: { [figure]: checkpointMs }, "its grep": { [figure]: grepMs } };
    printRace("200,000 files", results, { [figure]: 2 });
  },

  async packages({ porthole, chromium }) {
    const contenders = {
      Porthole: () => cardStarts(porthole.program, chromium),
      "by hand": () => cardByHand(chromium),
    };
    printRace("A card of a Vite app, to its page", await measure(1, contenders), {
      "first card, packages in the checkout, ms": 0.25,
      "next card, ms": 0.25,
    });
  },

  async replay({ porthole, chromium }, runs) {
    const contenders = {
      Porthole: () => replays(porthole, chromium),
      Playwright: () => replaysByPlaywright(porthole, chromium),
    };
    printRace("Proofs", await measure(runs, contenders), { "one proof, whole command, ms": 0.5 });
  },

  /** One run each, since the count is always the same. */
  async tokens(field) {
    for (const sees of [true, false]) {
      const title = `Register, sign in and post, ${sees ? "with a picture" : "text only"}`;
      printRace(title, await measure(1, browserJobs(field, sees)), {
        "all requests together, tokens": 0.333,
        "added to the context, tokens": 0.333,
      });
    }
  },
};
