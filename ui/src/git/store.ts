import { create } from "zustand";
import type { ChangeScope, GitPlace, GitState } from "../api/protocol";
import { showTab } from "../shell/layout";
import { createPersistedStore, withEntry } from "../shell/persisted";
import { useChat } from "../transcript/store";

/** Jobs, editors and terminals write unannounced, so what is in view is polled. */
export const REFRESH_MS = 3000;

/** A checkout, as the views of git get it. */
export interface Git {
  place: GitPlace;
  state: GitState;
}

interface View {
  scope: ChangeScope;
  /** The branch that the user chose to compare with, by project. */
  bases: Record<string, string>;
}

export const useView = createPersistedStore<View>("changes", { scope: "chat", bases: {} });

export function showScope(scope: ChangeScope) {
  useView.setState({ scope });
  showTab("changes");
}

export function chooseBase(project: string, base: string | undefined) {
  useView.setState(({ bases }) => ({ bases: withEntry(bases, project, base) }));
}

const useEdits = create(() => ({ made: 0 }));

/** Has every list read the disk again. */
export function refreshChanges() {
  useEdits.setState(({ made }) => ({ made: made + 1 }));
}

/** Changes when the agent or the window has changed a file or the repository. */
export function useDiskVersion(): string {
  const byAgent = useChat(({ transcript }) => transcript.filesVersion);
  return `${byAgent} ${useEdits(({ made }) => made)}`;
}

export type Intent = "commit" | "branch" | "push" | "pull" | "fetch" | "pull_request";

/** What a shortcut or the palette asked for, until the part that does it is on the screen. */
export const useIntent = create<{ intent?: Intent }>(() => ({}));

export function ask(intent: Intent) {
  if (intent === "commit") showScope("uncommitted");
  else if (intent === "pull_request") showScope("branch");
  else showTab("changes");
  useIntent.setState({ intent });
}

export function forgetIntent() {
  useIntent.setState({ intent: undefined });
}
