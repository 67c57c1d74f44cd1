import { useEffect, useEffectEvent, useRef } from "react";
import { request, RequestError, subscribe } from "../api/client";
import type { Attachment, Pick, SpokenWord, VoiceUpdate } from "../api/protocol";
import { pickedAt, picksDelivered } from "../browser";
import { getDraft, updateDraft } from "../drafts/store";
import { isShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import type { Target } from "../transcript/target";
import { POINTING_SLACK_MS, interleave, type TimedPick } from "./interleave";
import {
  act,
  closeVoice,
  fail,
  NOT_SENT,
  pressTalkKey,
  releaseTalkKey,
  useDeviceChoice,
  useDiversion,
  useVoice,
} from "./store";

const wovenPicks = new WeakSet<Pick>();

/**
 * The picks that were made during the words or earlier in the walk-through, and are in no sentence
 * yet. One that was made while the words were being transcribed belongs to the next.
 */
export function freshPicks(attachments: Attachment[], words: SpokenWord[]): TimedPick[] {
  const spokenFrom = (words[0]?.at ?? Infinity) - POINTING_SLACK_MS;
  const since = useVoice.getState().walkBegan ?? spokenFrom;
  const until = (words.at(-1)?.at ?? 0) + POINTING_SLACK_MS;
  return attachments.flatMap((attachment) => {
    if (attachment.type !== "pick" || wovenPicks.has(attachment.pick)) return [];
    const at = pickedAt(attachment.pick);
    return at !== undefined && at >= since && at <= until ? [{ pick: attachment.pick, at }] : [];
  });
}

/** Speech goes through the draft, so that it survives a failed send as typed text does. */
function takeUtterance(words: SpokenWord[], draftKey: string, send: () => void) {
  const picks = freshPicks(getDraft(draftKey).attachments, words);
  for (const { pick } of picks) wovenPicks.add(pick);
  const written = getDraft(draftKey).text.trimEnd();
  const isWalk = useVoice.getState().walkBegan !== undefined;
  const text = [written, interleave(words, picks)].filter(Boolean).join(isWalk ? "\n" : " ");
  updateDraft(draftKey, { text });
  if (isWalk) return;
  // What was typed, or cut off by a failure, may be unfinished, so it is the user's to send.
  if (written || useVoice.getState().problem) useVoice.setState({ remark: NOT_SENT });
  else send();
}

function applyUpdate(update: VoiceUpdate, onUtterance: (words: SpokenWord[]) => void) {
  const { engine, talk, walkBegan, problem } = useVoice.getState();
  switch (update.type) {
    case "state":
      if (engine?.on && !update.state.on) return closeVoice();
      return useVoice.setState({ engine: update.state });
    case "level":
      return useVoice.setState({ level: update.level });
    case "hearing":
      return useVoice.setState({ hearing: update.words, remark: undefined });
    case "heard": {
      const wasSilent = update.words.length === 0;
      const isWorthSaying = wasSilent && !talk && !problem && walkBegan === undefined;
      useVoice.setState({
        hearing: [],
        remark: isWorthSaying ? "No words were heard." : undefined,
      });
      return wasSilent ? undefined : onUtterance(update.words);
    }
    case "heard_stop":
      return useVoice.setState({ hearing: [], remark: "You said stop." });
    case "failed":
      return fail(new RequestError(update.failure.code, update.failure.message));
  }
}

/** Keeps the engine in voice mode for as long as the caller is mounted. */
export function useVoiceMode({ project, session, draftKey }: Target, send: () => void) {
  const isFollowing = useVoice(({ engine }) => engine !== undefined);
  const isOn = useVoice(({ engine }) => engine?.on);
  const talk = useVoice((voice) => voice.talk);
  const { microphone, speaker } = useDeviceChoice();

  // A note that is still being transcribed when its panel closes must not be sent as a prompt.
  const listenerAtStart = useRef(useDiversion.getState().listener);
  const isHearing = useVoice(({ hearing }) => hearing.length > 0);
  useEffect(() => {
    if (isHearing || talk) listenerAtStart.current = useDiversion.getState().listener;
  }, [isHearing, talk]);

  const onUpdate = useEffectEvent((update: VoiceUpdate) =>
    // A click on the last word may still be looking for its source.
    applyUpdate(update, (words) => {
      const listener = useDiversion.getState().listener ?? listenerAtStart.current;
      const take = listener ?? (() => takeUtterance(words, draftKey, send));
      picksDelivered()
        .then(() => take(words))
        .catch(fail);
    }),
  );
  useEffect(
    () =>
      subscribe(
        { type: "voice" },
        (message) => message.type === "voice" && onUpdate(message.update),
        0,
        fail,
      ),
    [],
  );

  useEffect(() => {
    if (!isFollowing) return;
    const devices = { microphone, speaker };
    request("voice.enter", { project: project.path, session, devices }).catch(fail);
  }, [isFollowing, project.path, session, microphone, speaker]);

  useEffect(() => {
    if (!isOn || !talk) return;
    act({ type: "listen", handsFree: talk !== "held" });
    return () => {
      if (useVoice.getState().open) act({ type: "finish" });
    };
  }, [isOn, talk, microphone]);
}

/** Listens before all else, so that the key also works while a page has the keyboard. */
export function useTalkKey() {
  useEffect(() => {
    let heldCode: string | undefined;
    const press = (event: KeyboardEvent) => {
      if (!isShortcut(event, SHORTCUTS.talk)) return;
      // In a terminal, Ctrl D ends the input.
      if (event.ctrlKey && event.target instanceof Element && event.target.closest(".xterm"))
        return;
      event.preventDefault();
      event.stopPropagation();
      heldCode = event.code;
      if (!event.repeat) pressTalkKey();
    };
    const release = (event: Event) => {
      // macOS sends no keyup event while Command is down.
      const isOtherKey =
        event instanceof KeyboardEvent &&
        event.code !== heldCode &&
        !["Control", "Meta"].includes(event.key);
      if (!heldCode || isOtherKey) return;
      heldCode = undefined;
      releaseTalkKey();
    };
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener("keydown", press, { capture: true, signal });
    addEventListener("keyup", release, { capture: true, signal });
    addEventListener("blur", release, { signal });
    return () => listening.abort();
  }, []);
}
