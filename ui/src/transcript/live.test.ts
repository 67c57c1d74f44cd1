import { expect, test } from "vitest";
import type { Live } from "../api/protocol";
import { foldLive, MAX_LIVE_OUTPUT, NOTHING_STREAMING, settleLive } from "./live";

const fold = (...lives: Live[]) => lives.reduce(foldLive, NOTHING_STREAMING);
const text = (delta: string): Live => ({ type: "text", delta });
const output = (call: string, delta: string): Live => ({ type: "output", call, delta });

test("a retry voids what streamed, and its notice goes with the next word", () => {
  const retry: Live = { type: "retrying", attempt: 2, waitMs: 500, reason: "overloaded" };
  expect(fold(text("Hel"), retry)).toMatchObject({ text: "", retry });
  expect(fold(text("Hel"), retry, text("H"), text("i"))).toMatchObject({
    text: "Hi",
    retry: undefined,
  });
});

test("each call keeps the end of its own output", () => {
  const flood = "x".repeat(MAX_LIVE_OUTPUT);
  const { outputs } = fold(output("a", flood), output("b", "quiet"), output("a", "end"));
  expect(outputs).toEqual({ a: `${flood.slice(3)}end`, b: "quiet" });
});

test("a prompt typed meanwhile leaves the stream alone, and the turn's end clears it", () => {
  const streaming = fold(text("Hel"));
  const prompt = { text: "wait", attachments: [] };
  expect(settleLive(streaming, { type: "prompt_queued", prompt }).text).toBe("Hel");
  expect(settleLive(streaming, { type: "turn_ended", outcome: { type: "stopped" } }).text).toBe("");
});
