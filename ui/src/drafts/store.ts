import { create } from "zustand";
import type { Attachment, Pick, TurnOptions, Prompt } from "../api/protocol";
import { createPersistedStore, withEntry } from "../shell/persisted";

export interface Draft extends Prompt {
  /** Paths that were chosen after an `@`. */
  files: string[];
  /** What the user set in the pickers. */
  choices: TurnOptions;
}

const EMPTY: Draft = { text: "", attachments: [], files: [], choices: {} };

/** By session, or by the project's path for a chat that has not begun. */
const useDrafts = createPersistedStore<{ drafts: Record<string, Draft> }>("drafts", { drafts: {} });

export function useDraft(key: string): Draft {
  return useDrafts(({ drafts }) => drafts[key] ?? EMPTY);
}

export function getDraft(key: string): Draft {
  return useDrafts.getState().drafts[key] ?? EMPTY;
}

export function isBlank({ text, attachments, files }: Draft): boolean {
  return !text.trim() && attachments.length === 0 && files.length === 0;
}

export function updateDraft(key: string, change: Partial<Draft>) {
  const draft = { ...getDraft(key), ...change };
  const isEmpty = isBlank(draft) && !draft.text && Object.keys(draft.choices).length === 0;
  useDrafts.setState(({ drafts }) => ({
    drafts: withEntry(drafts, key, isEmpty ? undefined : draft),
  }));
}

export function dropDraft(key: string) {
  updateDraft(key, EMPTY);
}

/** Leaves both as they are where something is typed under `to`. */
export function moveDraft(from: string, to: string) {
  const draft = getDraft(from);
  if (isBlank(draft) || !isBlank(getDraft(to))) return;
  updateDraft(to, draft);
  dropDraft(from);
}

export function attach(key: string, attachment: Attachment) {
  const others = getDraft(key).attachments.filter((it) => !isSamePick(it, attachment));
  updateDraft(key, { attachments: [...others, attachment] });
}

/** A second pick of an element replaces the first, whose line may be out of date. */
function isSamePick(one: Attachment, other: Attachment): boolean {
  if (one.type !== "pick" || other.type !== "pick") return false;
  const identity = ({ url, selector, text, bounds }: Pick) =>
    JSON.stringify([url, selector, text, bounds]);
  return identity(one.pick) === identity(other.pick);
}

export function detachEverywhere(isMeant: (attachment: Attachment) => boolean) {
  for (const [key, { attachments }] of Object.entries(useDrafts.getState().drafts)) {
    if (!attachments.some(isMeant)) continue;
    updateDraft(key, { attachments: attachments.filter((attachment) => !isMeant(attachment)) });
  }
}

export function choose(key: string, change: TurnOptions) {
  updateDraft(key, { choices: { ...getDraft(key).choices, ...change } });
}

/** Once a prompt is sent, the mode and the loop come from the log, since the agent can change them. */
function lastingChoices({ choices }: Draft): TurnOptions {
  return withEntry(withEntry(choices, "mode", undefined), "loop", undefined);
}

/** Gives a chat that has just begun the draft that was written for it. */
export function carryDraft(from: string, session: string) {
  const draft = getDraft(from);
  dropDraft(from);
  updateDraft(session, { ...draft, choices: lastingChoices(draft) });
}

/** Takes what was sent out of a draft. What was typed or attached meanwhile stays. */
export function removeSent(key: string, sent: Draft) {
  const draft = getDraft(key);
  const { text, attachments, files } = draft;
  updateDraft(key, {
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: attachments.filter((attachment) => !sent.attachments.includes(attachment)),
    files: files.filter((file) => !sent.files.includes(file)),
    choices: lastingChoices(draft),
  });
}

const BETWEEN_PROMPTS = "\n\n";

/** Puts a prompt back, before what the user has typed. Its files and commands are read again. */
export function restoreDraft(key: string, { text, attachments }: Prompt) {
  const draft = getDraft(key);
  const kept = attachments.filter(
    ({ type }) => !["file", "instruction", "hook_context", "loop"].includes(type),
  );
  updateDraft(key, {
    text: [text, draft.text].filter((part) => part.trim()).join(BETWEEN_PROMPTS),
    attachments: [...kept, ...draft.attachments],
    files: [...new Set([...filesOf(attachments), ...draft.files])],
  });
}

function filesOf(attachments: Attachment[]): string[] {
  return attachments.flatMap((attachment) => (attachment.type === "file" ? attachment.path : []));
}

/** Reverses a `restoreDraft` whose text the user has left as it was. */
export function withdrawDraft(key: string, { text, attachments }: Prompt) {
  const draft = getDraft(key);
  if (!text || !(draft.text + BETWEEN_PROMPTS).startsWith(text + BETWEEN_PROMPTS)) return;
  const restored = new Set(attachments.map((attachment) => JSON.stringify(attachment)));
  updateDraft(key, {
    text: draft.text.slice(text.length + BETWEEN_PROMPTS.length),
    attachments: draft.attachments.filter((it) => !restored.has(JSON.stringify(it))),
    files: draft.files.filter((file) => !filesOf(attachments).includes(file)),
  });
}

/** Counts the requests to focus the composer, which may not be in the window yet. */
export const useFocusRequests = create<number>(() => 0);

export function focusComposer() {
  useFocusRequests.setState((requests) => requests + 1, true);
}
