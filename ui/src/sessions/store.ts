import { create } from "zustand";
import { request } from "../api/client";
import type { ExportFormat, Prompt, SessionSummary } from "../api/protocol";
import { report } from "../components";
import { dropDraft, focusComposer, restoreDraft } from "../drafts/store";
import { openProject, useProjects } from "../projects/store";
import { showChat, showTab } from "../shell/layout";
import { createPersistedStore, withEntry } from "../shell/persisted";

/** The session that is shown in each project. A project without one shows a new chat. */
const useShown = createPersistedStore<{ byProject: Record<string, string> }>("sessions", {
  byProject: {},
});

/** The search that led to the shown session. */
export const useSought = create<{ session?: string; query?: string }>(() => ({}));

export function useSessionId(project: string | undefined): string | undefined {
  return useShown(({ byProject }) => (project ? byProject[project] : undefined));
}

/** The selected session's id. The transcript's store has it only once the records have loaded. */
export function shownSessionId(project: string): string | undefined {
  return useShown.getState().byProject[project];
}

export function useSession(project: string | undefined): SessionSummary | undefined {
  const id = useSessionId(project);
  return useProjects(({ sessions }) => sessions?.find((session) => session.id === id));
}

export function selectSession(project: string, id: string | undefined) {
  useSought.setState({}, true);
  useShown.setState(({ byProject }) => ({ byProject: withEntry(byProject, project, id) }));
}

export function newChat(project: string) {
  selectSession(project, undefined);
  showChat();
  focusComposer();
}

/** With a `query`, the chat opens at the message that matches it. */
export async function openSession(project: string, id: string, query?: string): Promise<void> {
  selectSession(project, id);
  useSought.setState({ session: id, query });
  showChat();
  if (useProjects.getState().project?.path !== project) await openProject(project);
}

export async function deleteSession({ id, project }: SessionSummary): Promise<void> {
  await request("session.delete", { session: id });
  if (useShown.getState().byProject[project] === id) selectSession(project, undefined);
  dropDraft(id);
}

/** The copy ends before the turn, where one is given, and that turn's prompt becomes its draft. */
export async function forkSession(
  session: string,
  before?: { seq: number; prompt: Prompt },
): Promise<void> {
  const { project, id } = await request("session.fork", { session, before: before?.seq });
  if (before) restoreDraft(id, before.prompt);
  await openSession(project, id);
}

export async function exportSession(session: string, format: ExportFormat): Promise<void> {
  report(`Saved as ${await request("session.save", { session, format })}`);
}

export async function startTour(): Promise<void> {
  const { project, id } = await request("session.tour", {});
  showTab("browser");
  await openSession(project, id);
}
