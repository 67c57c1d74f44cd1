import { create } from "zustand";
import { selectSession } from "../sessions/store";
import type { Command } from "../shell/command";
import { showTab } from "../shell/layout";
import { showOverlay } from "../shell/overlay";
import { SHORTCUTS } from "../shell/shortcuts";
import { useProjectChoice } from "./workingCopy";

/** What the user asked of the Files tab, which may not be loaded yet. */
export const usePanelRequest = create<{ wanted?: "search" | "new" }>(() => ({}));

/** The commands of the file that is on the screen. */
export const useShownFileCommands = create<{ commands: Command[] }>(() => ({ commands: [] }));

export function goToFile() {
  showOverlay({ type: "files" });
}

/** Shows a chat, such as a card's, with its files beside it. */
export function showFilesOf(project: string, session: string) {
  selectSession(project, session);
  useProjectChoice.setState({ besideChat: undefined });
  showTab("files");
}

export function askPanel(wanted: "search" | "new") {
  usePanelRequest.setState({ wanted });
  showTab("files");
}

export function fileCommands(): Command[] {
  return [
    { title: "Go to a file…", shortcut: SHORTCUTS.goToFile, run: goToFile },
    {
      title: "Search the files’ text",
      shortcut: SHORTCUTS.searchText,
      run: () => askPanel("search"),
    },
    { title: "New file…", shortcut: SHORTCUTS.newFile, run: () => askPanel("new") },
    ...useShownFileCommands.getState().commands,
  ];
}
