// Which copy of the project's files the Files tab shows.

import { create } from "zustand";
import type { WorkingCopy } from "../api/protocol";
import { useRequest } from "../lib/useRequest";
import { useSessionId } from "../sessions/store";
import { useChat } from "../transcript/store";

/** What a request needs to find a workspace. Without a session, it is the project's own. */
export interface Scope {
  project: string;
  session?: string;
}

/** The chat beside which the user chose the project's own files over those of its worktree. */
export const useProjectChoice = create<{ besideChat?: string }>(() => ({}));

export function useScope(project: string): Scope {
  const shown = useSessionId(project);
  const besideChat = useProjectChoice((choice) => choice.besideChat);
  return { project, session: shown === besideChat ? undefined : shown };
}

export function useWorkingCopy(scope: Scope) {
  // A turn can enter or leave a worktree.
  const running = useChat(({ transcript }) => transcript.running);
  const { reply, failure, reload } = useRequest("file.workingCopy", scope, String(running));
  return { copy: reply, failure, reload };
}

export function copyLabel({ card, isWorktree, location }: WorkingCopy): string {
  const worktree = card === null ? "Chat’s worktree" : `Card #${card}’s worktree`;
  const name = isWorktree ? worktree : "Project folder";
  return location ? `${name} on ${location}` : name;
}
