import { describe, expect, test } from "vitest";
import type { CallResult, Changes, Event, Part, UndoScope } from "../api/protocol";
import { NOTHING_STREAMING } from "./live";
import { describeLookups, streamingRows, toRows } from "./rows";
import { foldOfGrowingLog, foldTranscript, promptsToReturn, type Transcript } from "./transcript";

const NO_CHANGES: Changes = { files: [], skipped: [] };
const ENDED: Event = { type: "turn_ended", outcome: { type: "done" } };

/** Events get their `seq` from their place, starting at 1. One by one, they must give the same. */
function fold(...events: (Event | Event[])[]): Transcript {
  const records = events.flat().map((event, index) => ({ seq: index + 1, at: 0, event }));
  const grow = foldOfGrowingLog();
  for (const { seq } of records) {
    expect(grow(records.slice(0, seq))).toEqual(foldTranscript(records.slice(0, seq)));
  }
  return foldTranscript(records);
}

function started(text: string): Event {
  const prompt = { text, attachments: [] };
  return {
    type: "turn_started",
    prompt,
    agent: "build",
    model: "a/b",
    preset: "ask",
    context: 1000,
  };
}

function queued(text: string): Event {
  return { type: "prompt_queued", prompt: { text, attachments: [] } };
}

function replied(parts: Part[], tokens = 100, cost: number | null = null): Event {
  const usage = { input: tokens / 2, cacheRead: tokens / 2, cacheWrite: 0, output: 0 };
  return { type: "replied", reply: { model: "a/b", parts, finish: "complete", usage }, cost };
}

function said(text: string, tokens?: number, cost?: number): Event {
  return replied([{ type: "text", text }], tokens, cost);
}

function calling(...ids: string[]): Event {
  return replied(
    ids.map((id) => ({ type: "call", call: { id, name: "x", arguments: "", extra: null } })),
  );
}

function finished(call: string, tool: string, more: Partial<CallResult> = {}): Event {
  const label = { doing: tool, done: tool, subject: call };
  const plain = { content: [], view: null, note: null, effects: [], changes: NO_CHANGES };
  return {
    type: "call_finished",
    call,
    result: { tool, label, status: "done", ...plain, ...more },
  };
}

function changed(...paths: string[]): Changes {
  return { files: paths.map((path) => ({ path, before: null, after: null })), skipped: [] };
}

function asked(id: string, call: string): Event {
  return { type: "asked", id, call, ask: { type: "pick", reason: "" } };
}

function undone(turn: number, scope: UndoScope, changes = NO_CHANGES): Event {
  return { type: "undone", turn, scope, changes };
}

/** Three events. */
function turn(prompt: string, reply: string): Event[] {
  return [started(prompt), said(reply), ENDED];
}

function outline({ entries }: Transcript): string[] {
  return toRows(entries).flatMap((row) => {
    if (row.type === "prompt") return `> ${row.prompt.text}`;
    if (row.type === "text") return row.text;
    if (row.type === "lookups") return describeLookups(row.calls);
    if (row.type === "call") return `${row.call.tool} ${row.call.id}`;
    return row.type === "end" ? [] : row.type;
  });
}

describe("a turn", () => {
  test("runs until it has ended", () => {
    expect(fold(started("hi"), said("hello")).running).toBe(true);
    expect(fold(turn("hi", "hello")).running).toBe(false);
  });

  test("shows calls in the model's order, whichever ends first", () => {
    const transcript = fold(
      started("go"),
      calling("a", "b", "c"),
      finished("b", "bash"),
      finished("a", "bash"),
    );
    expect(outline(transcript)).toEqual(["> go", "bash a", "bash b"]);
  });

  test("joins lookups across replies, but not over a failure", () => {
    const transcript = fold(
      started("go"),
      [calling("a", "b"), finished("a", "read"), finished("b", "read")],
      [calling("c"), finished("c", "grep")],
      [calling("d", "e"), finished("d", "read", { status: "failed" }), finished("e", "list")],
    );
    expect(outline(transcript)).toEqual([
      "> go",
      "Read 2 files, ran 1 search",
      "read d",
      "Listed 1 folder",
    ]);
  });

  test("counts a file once however often it changed", () => {
    const transcript = fold(
      [started("go"), calling("a", "b")],
      finished("a", "edit", { changes: changed("x") }),
      finished("b", "bash", { changes: changed("x", "y") }),
    );
    expect(transcript.turn?.changedFiles).toEqual(new Set(["x", "y"]));
    expect(transcript.filesVersion).toBe(4);
  });

  test("may be sent again only while it holds nothing but its prompt", () => {
    expect(fold(started("go"), ENDED).turn?.untouched).toBe(true);
    expect(fold(started("go"), queued("and"), ENDED).turn?.untouched).toBe(false);
    expect(fold(turn("go", "gone")).turn?.untouched).toBe(false);
  });

  test("gives a stored reply the row that it streamed into", () => {
    const before = fold(turn("a", "b"), started("c"));
    const [streamed] = streamingRows(before, { ...NOTHING_STREAMING, text: "d" });
    const stored = fold(turn("a", "b"), started("c"), said("d")).entries.at(-1);
    expect(streamed?.key).toBeDefined();
    expect(streamed?.key).toBe(stored?.key);
  });
});

describe("an ask", () => {
  const asking = [started("go"), calling("a", "b"), asked("1", "a"), asked("2", "b")];
  const openIds = (last: Event) => fold(asking, last).asks.map(({ id }) => id);

  test("ends with its answer, its call or its turn", () => {
    expect(openIds({ type: "answered", id: "1", answer: { type: "allow" } })).toEqual(["2"]);
    expect(openIds(finished("b", "bash"))).toEqual(["1"]);
    expect(openIds(ENDED)).toEqual([]);
  });
});

describe("a queued prompt", () => {
  test("stands where the model read it", () => {
    const waiting = [started("go"), queued("also"), said("one")];
    expect(fold(waiting).queued).toHaveLength(1);
    const delivered = fold(waiting, { type: "prompts_delivered" }, said("two"));
    expect(outline(delivered)).toEqual(["> go", "one", "> also", "two"]);
    expect(delivered.queued).toEqual([]);
  });

  test("goes before the next turn's own", () => {
    const transcript = fold(started("go"), queued("also"), ENDED, started("next"));
    expect(outline(transcript)).toEqual(["> go", "> also", "> next"]);
  });
});

describe("an undo", () => {
  const three = [...turn("a", "A"), ...turn("b", "B"), ...turn("c", "C")];
  const redone = (undo: number): Event => ({ type: "redone", undo, changes: NO_CHANGES });

  test("reverts its turn and the later ones", () => {
    const transcript = fold(three, undone(4, "both"));
    expect(outline(transcript)).toEqual(["> a", "A", "undone"]);
    expect([transcript.turn?.seq, transcript.redoable]).toEqual([1, 10]);
  });

  test("of files leaves the conversation", () => {
    const transcript = fold(three, undone(7, "files"));
    expect(outline(transcript)).toEqual([...outline(fold(three)), "undone"]);
    expect(transcript.turn?.filesUndone).toBe(true);
  });

  test("is redone newest first, back to where it began", () => {
    const twice = [...three, undone(7, "both"), undone(4, "conversation")];
    const once = fold(twice, redone(11));
    expect(outline(once)).toEqual(["> a", "A", "> b", "B", "undone"]);
    expect(once.redoable).toBe(10);
    const none = fold(twice, redone(11), redone(10));
    expect(none.entries).toEqual(fold(three).entries);
    expect(none.redoable).toBeUndefined();
  });

  test("cannot be redone after a new turn, and stays in sight only if it touched files", () => {
    const quiet = fold(turn("a", "A"), undone(1, "both"), turn("b", "B"));
    expect(outline(quiet)).toEqual(["> b", "B"]);
    expect(quiet.redoable).toBeUndefined();
    const loud = fold(turn("a", "A"), undone(1, "both", changed("x")), turn("b", "B"));
    expect(outline(loud)).toEqual(["undone", "> b", "B"]);
  });

  test("frees the context and the todos, but not the money", () => {
    const todos = [{ id: "1", content: "x", status: "pending" as const, blockedBy: [] }];
    const events = [
      [started("a"), said("A", 100, 0.25), ENDED],
      [started("b"), said("B", 400, 0.5)],
      [finished("t", "todowrite", { effects: [{ type: "todos", todos }] }), ENDED],
    ];
    expect(fold(...events)).toMatchObject({ tokens: 400, spent: { cost: 0.75 }, todos });
    expect(fold(...events, undone(4, "both"))).toMatchObject({
      tokens: 100,
      spent: { cost: 0.75 },
      todos: [],
    });
  });
});

test("an undo returns the turn's prompt, and those that were delivered or still queued", () => {
  const delivered: Event = { type: "prompts_delivered" };
  const transcript = fold(started("a"), ENDED, started("b"), queued("c"), delivered, queued("d"));
  const prompts = transcript.turn && promptsToReturn(transcript, transcript.turn);
  expect(prompts?.map(({ text }) => text)).toEqual(["b", "c", "d"]);
});
