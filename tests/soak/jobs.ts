// What the model does. It answers from the request alone, so any process may ask at any point.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { call, type Reply, type ScriptedModel } from "../ui/support/model.ts";

export type Job = keyof typeof JOBS;

const FILES_IN_A_PATCH = 8;

/** A text that can be told from any part of itself. */
export function wholeText(tag: string): string {
  return `${tag}\n${`a line of ${tag}\n`.repeat(300)}end\n`;
}

async function* slowWords(): AsyncIterable<string> {
  for (let word = 0; word < 10; word++) yield setTimeout(3, "word ");
}

function rewrite(filePath: string, tag: string): Reply[] {
  return [call("read", { filePath }), call("write", { filePath, content: wholeText(tag) })];
}

function addFiles(folder: string, tag: string): Reply {
  const lines = wholeText(tag).replace(/^(?=.)/gm, "+");
  const file = (n: number) => `*** Add File: ${folder}/${n}.whole\n${lines}`;
  const files = Array.from({ length: FILES_IN_A_PATCH }, (_, n) => file(n)).join("");
  return call("apply_patch", { patchText: `*** Begin Patch\n${files}*** End Patch\n` });
}

/** Chats of odd and even rounds keep to their own files, so that two can run at once. */
const JOBS = {
  chat: (round: number): Reply[] => [
    call("bash", { command: `rm -rf shelf-${round % 2}; setsid sleep 600 & sleep 0.02` }),
    ...rewrite(`${round % 2}.whole`, `chat ${round}`),
    addFiles(`shelf-${round % 2}`, `patch ${round}`),
    call("bash", { command: "sleep 2", background: true }),
    call("grep", { pattern: "^end" }),
  ],
  card: (round: number): Reply[] => [
    ...rewrite("card.whole", `card ${round}`),
    call("bash", { command: "git status --short" }),
  ],
  browse: (_: number, url: string): Reply[] => [
    call("browser", { action: "open", url }),
    call("browser", { action: "click", selector: "button" }),
    call("browser", { action: "reload" }),
    call("browser", { action: "snapshot" }),
  ],
  rest: (): Reply[] => [],
};

export function prompt(job: Job, round: number): string {
  return `job:${job}:${round}`;
}

/** Makes the model do the job that the newest prompt names. Gives a function that ends it. */
export async function employ(model: ScriptedModel): Promise<() => void> {
  const site = createServer((_, response) => {
    response.setHeader("content-type", "text/html");
    response.end("<button onclick='console.log(this.textContent += 1)'>Brew</button>");
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/`;

  const step = (_: string, texts: string[]): Reply => {
    model.reply(step);
    const roles = model.requests.at(-1)?.messages.map(({ role }) => role) ?? [];
    // An hour of requests would fill this process's memory.
    model.requests.fill({ messages: [] }, -1);
    const asked = texts.findLastIndex((text, at) => roles[at] === "user" && text.includes("job:"));
    const prompts = (texts[asked] ?? "").matchAll(/job:(\w+):(\d+)/g);
    const [, job = "rest", round] = [...prompts].at(-1) ?? [];
    // A card that is told to go on begins anew. Screenshots come as the user's messages too.
    const begun = job === "browse" ? asked : roles.lastIndexOf("user");
    const taken = roles.slice(begun).filter((role) => role === "assistant");
    return JOBS[job as Job](Number(round), url)[taken.length] ?? { more: slowWords() };
  };
  model.reply(step);
  return () => site.close().closeAllConnections();
}
