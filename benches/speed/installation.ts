import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Agent } from "./agents.ts";
import { InstantModel, type Exchange, type Script } from "./model.ts";
import { start, type Running } from "./process.ts";
import { newFolder } from "./scratch.ts";

export interface Turn {
  /** From the program's start to its first request. */
  startMs: number;
  firstTokens: number;
  /** For each call: from the model's reply to the request that brings its result. */
  stepMs: number[];
  results: string[];
  exchanges: Exchange[];
}

/** An agent with a home of its own, in one project. It gets none of this machine's keys. */
export class Installation {
  /** Of the command that was started last. */
  pid = 0;
  private readonly home = newFolder();
  private readonly agent: Agent;
  private readonly project: string;
  private readonly chromium?: string;
  private readonly variables: Record<string, string>;

  constructor(agent: Agent, project: string, chromium?: string, variables = {}) {
    this.variables = variables;
    this.agent = agent;
    this.project = project;
    this.chromium = chromium;
  }

  /** A command that asks no model needs no `modelUrl`. */
  command(args: string[], modelUrl = "http://127.0.0.1/v1"): Running {
    const home = join(this.home, "agent");
    mkdirSync(home, { recursive: true });
    const env = {
      ...this.agent.configure({ home, modelUrl, chromium: this.chromium }),
      HOME: this.home,
      LANG: "C.UTF-8",
      PATH: process.env.PATH,
      PWD: this.project,
      SHELL: "/bin/bash",
      ...this.variables,
    };
    const running = start(this.agent.program, args, { cwd: this.project, env });
    this.pid = running.pid;
    return running;
  }

  async turn(script: Script, args = this.agent.run): Promise<Turn> {
    const model = await InstantModel.start(async (results) => {
      const calls = [(await script(results)) ?? []].flat();
      return calls.map((call) => this.agent.translate(call));
    });
    const { started, output } = this.command(args, model.baseUrl);
    await output.finally(() => model.stop());
    if (model.failure) throw model.failure;
    return summarise(started, model.exchanges);
  }
}

function summarise(started: number, exchanges: Exchange[]): Turn {
  const [first, ...later] = exchanges;
  if (!first) throw new Error("The model was never asked.");
  const stepMs = [];
  let last = first;
  for (const exchange of later) {
    stepMs.push(exchange.arrived - last.answered);
    last = exchange;
  }
  const { results } = last;
  return {
    startMs: first.arrived - started,
    firstTokens: first.tokens,
    stepMs,
    results,
    exchanges,
  };
}
