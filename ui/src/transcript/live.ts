// The fold over what a turn does between two events.

import type { Event, Failure, Live } from "../api/protocol";

/** Only the end of a command's output is kept while it runs. */
export const MAX_LIVE_OUTPUT = 32_000;

/** The key of the gate's output, in place of a call's id. */
export const GATE_OUTPUT = "gate";

export interface Streaming {
  text: string;
  reasoning: string;
  writingCall?: string;
  summarising?: boolean;
  retry?: Extract<Live, { type: "retrying" }>;
  /** The turn is over, though that could not be written to its log. */
  aborted?: Failure;
  /** By the id of the call. */
  outputs: Readonly<Record<string, string>>;
}

export const NOTHING_STREAMING: Streaming = { text: "", reasoning: "", outputs: {} };

export function foldLive(state: Streaming, live: Live): Streaming {
  switch (live.type) {
    case "text":
      return { ...state, text: state.text + live.delta, retry: undefined };
    case "reasoning":
      return { ...state, reasoning: state.reasoning + live.delta, retry: undefined };
    case "writing_call":
      return { ...state, writingCall: live.tool, retry: undefined };
    case "summarising":
      return { ...NOTHING_STREAMING, summarising: true };
    case "retrying":
      return { ...NOTHING_STREAMING, retry: live };
    case "gate_output":
      return foldLive(state, { type: "output", call: GATE_OUTPUT, delta: live.delta });
    case "aborted":
      return { ...NOTHING_STREAMING, aborted: live.failure };
    case "output": {
      const output = (state.outputs[live.call] ?? "") + live.delta;
      const outputs = { ...state.outputs, [live.call]: output.slice(-MAX_LIVE_OUTPUT) };
      return { ...state, outputs };
    }
  }
}

/** A stored reply replaces what streamed of it, and all calls before it have ended. */
export function settleLive(state: Streaming, event: Event): Streaming {
  const settles = ["replied", "rule_broken", "compacted", "turn_ended"].includes(event.type);
  return settles ? NOTHING_STREAMING : state;
}
