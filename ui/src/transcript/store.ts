import { useEffect } from "react";
import { create } from "zustand";
import { subscribe } from "../api/client";
import type { Record as LogRecord, Update } from "../api/protocol";
import { withdrawDraft } from "../drafts/store";
import { toProblem, type Problem } from "../lib/problem";
import { selectSession } from "../sessions/store";
import { completeFrom, recordsBefore } from "./backlog";
import { foldLive, NOTHING_STREAMING, settleLive, type Streaming } from "./live";
import { foldOfGrowingLog, foldTranscript, type Transcript } from "./transcript";

/** Updates are drawn together, so that a fast model costs no more than a slow one. */
const DRAW_EVERY_MS = 40;
/** The end of a long chat is drawn before its backlog competes with it. */
const BACKLOG_DELAY_MS = 150;

interface Chat {
  session?: string;
  transcript: Transcript;
  streaming: Streaming;
  /** "missing": older records are loading. "arrived": this update adds only those records. */
  backlog?: "missing" | "arrived";
  problem?: Problem;
  /** The session belongs to a card, so only the board may rerun or undo it. */
  readOnly?: boolean;
  /** The end of the transcript is in sight. */
  following?: boolean;
  /** What the user has opened or closed, by row. Rows out of sight keep no state themselves. */
  toggled: Readonly<Record<string, boolean>>;
}

const EMPTY: Chat = { transcript: foldTranscript([]), streaming: NOTHING_STREAMING, toggled: {} };

/** The session that is shown. `session` is set once its records have arrived. */
export const useChat = create<Chat>(() => EMPTY);

export function useToggle(key: string, openAtFirst = false): [boolean, () => void] {
  const open = useChat(({ toggled }) => toggled[key]) ?? openAtFirst;
  const toggle = () =>
    useChat.setState(({ toggled }) => ({ toggled: { ...toggled, [key]: !open } }));
  return [open, toggle];
}

/** A prompt that is back in the conversation leaves the composer, where its undo put it. */
function withdrawPrompts(session: string, { entries, queued }: Transcript): void {
  for (const entry of entries) {
    if (entry.type === "prompt") withdrawDraft(session, entry.prompt);
  }
  for (const { prompt } of queued) withdrawDraft(session, prompt);
}

function followSession(session: string, onGone?: () => void): () => void {
  let records: LogRecord[] = [];
  const fold = foldOfGrowingLog();
  let { transcript, streaming } = EMPTY;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let drawnAt = -Infinity;

  let backlog: Chat["backlog"];
  const following = new AbortController();

  function draw() {
    clearTimeout(timer);
    timer = undefined;
    drawnAt = performance.now();
    // If an undo reverted all of the newest records, there is nothing to draw yet.
    if (backlog === "missing" && !transcript.turn) return;
    useChat.setState({ session, transcript, streaming, backlog });
    if (backlog === "arrived") backlog = undefined;
  }

  async function fetchBacklog(end: number) {
    backlog = "missing";
    await new Promise((resolve) => setTimeout(resolve, BACKLOG_DELAY_MS));
    const older = await recordsBefore(session, end, following.signal);
    if (following.signal.aborted) return;
    records = older.concat(records.filter(({ seq }) => seq >= end));
    transcript = fold(records);
    backlog = "arrived";
    draw();
  }

  function onProblem(error: unknown) {
    if (!following.signal.aborted) useChat.setState({ problem: toProblem(error) });
  }

  function onUpdate(update: Update) {
    if (update.type === "live") {
      streaming = foldLive(streaming, update.live);
      if (streaming.aborted) transcript = { ...transcript, running: false, asks: [] };
      timer ??= setTimeout(draw, DRAW_EVERY_MS);
    } else if (update.type === "records") {
      // Only a new subscription can begin with none, and it streams the reply from its start.
      if (update.records.length === 0) streaming = NOTHING_STREAMING;
      const end = records.length === 0 ? completeFrom(update.records) : 1;
      if (end > 1) fetchBacklog(end).catch(onProblem);
      const isRedo =
        records.length > 0 && update.records.some(({ event }) => event.type === "redone");
      records = records.concat(update.records);
      transcript = fold(records);
      if (isRedo) withdrawPrompts(session, transcript);
      streaming = update.records.reduce((state, { event }) => settleLive(state, event), streaming);
      // A call's records come in a burst. None may wait for a backlog, which shifts the rows.
      if (backlog || performance.now() - drawnAt > DRAW_EVERY_MS) draw();
      else timer ??= setTimeout(draw, DRAW_EVERY_MS);
    }
  }

  const unsubscribe = subscribe({ type: "session_end", id: session }, onUpdate, 0, (problem) => {
    if (problem.code === "not_found" && onGone) onGone();
    else onProblem(problem);
  });
  return () => {
    unsubscribe();
    following.abort();
    clearTimeout(timer);
    useChat.setState(EMPTY, true);
  };
}

/** The session that was followed ahead of its chat, which has yet to take that over. */
let early: { session: string; stop: () => void } | undefined;

function followShown(project: string, session: string): () => void {
  return followSession(session, () => selectSession(project, undefined));
}

/** At the start the records travel while the window is put together, and it draws only once. */
export function followEarly(project: string, session: string) {
  early = { session, stop: followShown(project, session) };
}

function stopFollowingEarly() {
  early?.stop();
  early = undefined;
}

export function useFollowedSession(project: string, session: string | undefined) {
  useEffect(() => {
    if (early?.session !== session) stopFollowingEarly();
    if (!session) return;
    const stop = early?.stop ?? followShown(project, session);
    early = undefined;
    return stop;
  }, [project, session]);
}

export function useWatchedSession(session: string | undefined) {
  useEffect(() => {
    if (!session) return;
    stopFollowingEarly();
    useChat.setState({ readOnly: true });
    return followSession(session);
  }, [session]);
}
