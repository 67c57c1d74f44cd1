// Lays the transcript's entries out as rows.

import { kindOf, type ToolKind } from "../api/toolKinds";
import { capitalise, count } from "../lib/words";
import type { Streaming } from "./live";
import { replyKey, type Call, type Entry, type Transcript } from "./transcript";

export type Row = Entry | { key: string; type: "lookups"; calls: Call[] };

const LOOKUP_KINDS: { kind: ToolKind; describe: (calls: number) => string }[] = [
  { kind: "read", describe: (calls) => `read ${count(calls, "file")}` },
  { kind: "search", describe: (calls) => `ran ${count(calls, "search", "searches")}` },
  { kind: "list", describe: (calls) => `listed ${count(calls, "folder")}` },
];

/** A call that went wrong keeps a line of its own. */
function isLookup({ tool, result }: Call): boolean {
  const wentWell = !result || result.status === "done";
  return wentWell && LOOKUP_KINDS.some(({ kind }) => kind === kindOf(tool));
}

/** "Read 2 files, ran 1 search" */
export function describeLookups(calls: Call[]): string {
  const phrases = LOOKUP_KINDS.flatMap(({ kind, describe }) => {
    const amount = calls.filter(({ tool }) => kindOf(tool) === kind).length;
    return amount > 0 ? [describe(amount)] : [];
  });
  return capitalise(phrases.join(", "));
}

/** Joins lookups that follow each other, and leaves out calls that wait for their turn. */
export function toRows(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  for (const entry of entries) {
    if (entry.type === "call" && !entry.call.label) continue;
    const last = rows.at(-1);
    if (entry.type !== "call" || !isLookup(entry.call)) rows.push(entry);
    else if (last?.type === "lookups") last.calls.push(entry.call);
    else rows.push({ key: entry.key, type: "lookups", calls: [entry.call] });
  }
  return rows;
}

export function streamingRows({ replyAfter }: Transcript, streaming: Streaming): Row[] {
  const { text, reasoning, writingCall } = streaming;
  const isThinking = !text && !writingCall;
  const rows = [
    { type: "reasoning", text: reasoning, streaming: isThinking },
    { type: "text", text, streaming: true },
  ] as const;
  return rows
    .filter((row) => row.text.trim())
    .map((row) => ({ ...row, key: replyKey(replyAfter, row.type) }));
}
