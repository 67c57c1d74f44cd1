import { request } from "../api/client";
import type { TurnOptions, Project, Prompt, SessionSummary } from "../api/protocol";
import { carryDraft, useDraft } from "../drafts/store";
import { useProjects } from "../projects/store";
import { selectSession, useSessionId } from "../sessions/store";
import { useChat } from "./store";

/** Where the next prompt goes, and with what. */
export interface Target {
  project: Project;
  /** Absent where the prompt begins a session. */
  session?: string;
  draftKey: string;
  choices: TurnOptions;
}

export function draftKeyOf(project: Project, session?: string, sessions: SessionSummary[] = []) {
  // A tour takes no prompts, so what is typed there begins a new chat.
  const isTour = sessions.some(({ id, tour }) => id === session && tour);
  return session && !isTour ? session : project.path;
}

export function useDraftKey(project: Project): string {
  const session = useSessionId(project.path);
  return useProjects(({ sessions }) => draftKeyOf(project, session, sessions));
}

export function useTarget(project: Project): Target {
  const draftKey = useDraftKey(project);
  const session = draftKey === project.path ? undefined : draftKey;
  const picked = useDraft(draftKey).choices;
  const lastTurn = useChat(({ transcript }) => (session ? transcript.turn : undefined));
  const choices = { ...(lastTurn?.choicesAfter ?? lastTurn?.choices), ...picked };
  return { project, session, draftKey, choices };
}

/** Returns the session that took the prompt. */
export async function sendPrompt(target: Target, prompt: Prompt, files: string[] = []) {
  const { project, session, choices } = target;
  const params = { project: project.path, session, prompt, files, choices };
  const { id } = await request("session.send", params);
  if (!session) {
    carryDraft(target.draftKey, id);
    selectSession(project.path, id);
  }
  return id;
}
