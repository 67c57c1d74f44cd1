import { create } from "zustand";
import { request } from "../api/client";
import type { DeviceChoice, SpokenWord, VoiceAction, VoiceState } from "../api/protocol";
import { keepPicking, startPicking, stopPicking } from "../browser";
import { toProblem, type Problem } from "../lib/problem";
import { showTab } from "../shell/layout";
import { createPersistedStore } from "../shell/persisted";

/** Why the microphone is open. A walk-through is hands-free, and is kept rather than sent. */
export type Talk = "held" | "hands-free" | "walk";

interface Voice {
  /** Voice mode is wanted. `engine.on` says that it has begun. */
  open: boolean;
  engine?: VoiceState;
  talk?: Talk;
  /** When the present walk-through began. It outlasts `talk`, for the words still on their way. */
  walkBegan?: number;
  level: number;
  hearing: SpokenWord[];
  /** A note about an utterance that led to no prompt. */
  remark?: string;
  problem?: Problem;
}

export const NOT_SENT = "Not sent yet. Enter sends it.";

const CLOSED: Voice = { open: false, level: 0, hearing: [] };

export const useVoice = create<Voice>(() => CLOSED);

export const useDeviceChoice = createPersistedStore<DeviceChoice>("voice-devices", {});

type Listener = (words: SpokenWord[]) => Promise<void>;

/** While there is one, speech goes to it, and not to the message box. */
export const useDiversion = create<{ listener?: Listener }>(() => ({}));

/** Gives what is spoken to `listener`, until the returned function is called. */
export function divertSpeech(listener: Listener): () => void {
  useDiversion.setState({ listener });
  return () => useDiversion.setState({ listener: undefined });
}

export function openVoice() {
  useVoice.setState({ open: true });
}

export function closeVoice() {
  endTalk();
  useVoice.setState(CLOSED, true);
}

function beginTalk(talk: Talk) {
  const walkBegan = talk === "walk" ? Date.now() : undefined;
  useVoice.setState({ open: true, talk, walkBegan, remark: undefined, problem: undefined });
}

export function endTalk() {
  if (useVoice.getState().talk === "walk") {
    keepPicking(false);
    stopPicking();
  }
  useVoice.setState({ talk: undefined, level: 0 });
}

/** Where the microphone is open anyway, the key only stops the speech. */
export function pressTalkKey() {
  if (useVoice.getState().talk) act({ type: "hush" });
  else beginTalk("held");
}

export function releaseTalkKey() {
  if (useVoice.getState().talk === "held") endTalk();
}

export function toggleHandsFree() {
  const wasOn = useVoice.getState().talk === "hands-free";
  endTalk();
  if (!wasOn) beginTalk("hands-free");
}

export function startWalk() {
  beginTalk("walk");
  showTab("browser");
  // The feature that takes the words takes the clicks too.
  if (useDiversion.getState().listener) return;
  keepPicking(true);
  startPicking();
}

export function fail(error: unknown) {
  endTalk();
  useVoice.setState({ problem: toProblem(error) });
}

export function act(action: VoiceAction) {
  request("voice.act", { action }).catch(fail);
}
