import { create } from "zustand";
import { request } from "../api/client";
import type { FileDiff, UndoScope } from "../api/protocol";
import { focusComposer, restoreDraft } from "../drafts/store";
import { useChat } from "./store";
import { promptsToReturn, type QueuedPrompt, type Turn } from "./transcript";

export async function stopTurn(session: string): Promise<void> {
  await request("session.stop", { session });
}

export async function withdrawQueued(session: string, { seq }: QueuedPrompt): Promise<void> {
  await request("session.withdraw", { session, queued: seq });
}

export async function editQueued(session: string, queued: QueuedPrompt): Promise<void> {
  await withdrawQueued(session, queued);
  restoreDraft(session, queued.prompt);
  focusComposer();
}

export interface UndoChoice {
  session: string;
  turn: Turn;
  scope: UndoScope;
  /** The changes whose author is unknown. */
  files: FileDiff[];
}

export const useUndoChoice = create<{ choice?: UndoChoice }>(() => ({}));

/** Undoes at once, unless the user has to choose among the files first. */
export async function undoTurn(session: string, turn: Turn, scope: UndoScope): Promise<void> {
  const files = await request("changes.uncertain", { session, turn: turn.seq, scope });
  const choice = { session, turn, scope, files };
  if (files.length > 0) useUndoChoice.setState({ choice });
  else await undoChosen(choice, []);
}

/** The prompts that leave the conversation return to the composer, to be reworded. */
export async function undoChosen(choice: UndoChoice, chosen: string[]): Promise<void> {
  const { session, turn, scope } = choice;
  const chat = useChat.getState();
  const prompts = chat.session === session ? promptsToReturn(chat.transcript, turn) : [turn.prompt];
  await request("changes.undoChosen", { session, turn: turn.seq, scope, chosen });
  if (scope === "files") return;
  for (const prompt of prompts.toReversed()) restoreDraft(session, prompt);
  focusComposer();
}

export async function redoTurn(session: string): Promise<void> {
  await request("changes.redo", { session });
}
