// The work that the benchmark's chats hold. The engine does it all; only the model is scripted.

import { expect } from "@playwright/test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call, Reply, ScriptedModel } from "../../tests/ui/support/model.ts";
import type { Porthole } from "../../tests/ui/support/porthole.ts";

const FILES = 12;
/** A round is a reply and three calls, which is 7 events. With its start and end a turn has 101. */
const ROUNDS = 14;
const TOKENS_A_SECOND = 200;
const LETTERS_A_TOKEN = 4;

export const LAST_WORDS = "Nothing else needs a change";

function section(number: number): string {
  return `### Part ${number}

The total in \`src/part${number}.ts\` left out each line's **quantity**, so two tins cost as much as
one. It now multiplies the two, and rounds once at the end rather than for each line.

- \`total\` takes the lines, and gives cents
- The cart's row shows the same sum, as [the guide](https://example.com/${number}) asks

\`\`\`ts
export function total${number}(lines: Line[]): number {
  const cents = lines.map((line) => line.price * line.quantity);
  return Math.round(cents.reduce((sum, amount) => sum + amount, 0));
}
\`\`\`

| Tins | Before | After |
|---|---|---|
| 1 | €7.00 | €7.00 |
| ${number + 2} | €7.00 | €${7 * (number + 2)}.00 |

`;
}

function round(number: number, notes: string): Reply {
  const read = { name: "read", args: { filePath: `src/part${number % FILES}.ts` } };
  const grep = { name: "grep", args: { pattern: `price${number % 40} =`, path: "src" } };
  const content = `// Round ${number}\nexport const checked = ${number};\n`;
  const calls: Call[] = [read, grep, { name: "write", args: { filePath: notes, content } }];
  return { text: `That is as I expected, so I go on to \`part${number % FILES}.ts\`.`, calls };
}

export function writeProject(porthole: Porthole): void {
  const lines = Array.from({ length: 40 }, (_, line) => `export const price${line} = ${line};\n`);
  for (let file = 0; file < FILES; file++)
    porthole.write({ [`src/part${file}.ts`]: lines.join("") });
}

/** Gives the number of events. */
export async function holdChat(
  porthole: Porthole,
  model: ScriptedModel,
  title: string,
  turns: number,
) {
  const { project } = porthole;
  // A chat may not overwrite another's file unread.
  const notes = `src/${title}.ts`;
  let session: string | undefined;
  for (let turn = 0; turn < turns; turn++) {
    for (let step = 0; step < ROUNDS; step++) model.reply(round(turn * ROUNDS + step, notes));
    model.reply({ text: `${section(turn)}${LAST_WORDS}.` });
    const prompt = { text: `Check the totals, take ${turn + 1}`, attachments: [] };
    const params = { project, session, prompt, files: [], choices: {} };
    session = (await porthole.request("session.send", params)).id;
    const newest = async () => (await porthole.request("session.list", { project }))[0]?.activity;
    await expect.poll(newest, { intervals: [25] }).toBe("idle");
    model.requests.splice(0, model.requests.length - 1);
  }
  if (!session) throw new Error("A chat needs a turn");
  await porthole.request("session.rename", { session, title });
  return (await porthole.request("session.records", { session })).length;
}

/** Markdown that goes on for `seconds`, at the same pace however late a timer fires. */
export async function* steadyStream(seconds: number): AsyncIterable<string> {
  const tokens = seconds * TOKENS_A_SECOND;
  let text = "";
  for (let number = 0; text.length < tokens * LETTERS_A_TOKEN; number++) text += section(number);
  const start = performance.now();
  for (let token = 0; token < tokens; token++) {
    const wait = start + (1000 * token) / TOKENS_A_SECOND - performance.now();
    if (wait > 0) await sleep(wait);
    yield text.slice(token * LETTERS_A_TOKEN, (token + 1) * LETTERS_A_TOKEN);
  }
}
