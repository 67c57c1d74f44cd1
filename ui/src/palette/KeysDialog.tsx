import { Dialog } from "../components";
import { showShortcut, type Shortcut } from "../lib/keys";
import { closeOverlay } from "../shell/overlay";
import { SHORTCUTS, TERMINAL_SHORTCUTS } from "../shell/shortcuts";
import "./palette.css";

const GROUPS: Record<string, Record<string, Shortcut>> = {
  Anywhere: {
    "Search chats and commands": SHORTCUTS.palette,
    Inbox: SHORTCUTS.inbox,
    "Open a folder": SHORTCUTS.openFolder,
    "Open the project in your editor": SHORTCUTS.editor,
    Settings: SHORTCUTS.settings,
    "Hide or show the sidebar": SHORTCUTS.sidebar,
    "Keyboard shortcuts": SHORTCUTS.keys,
  },
  "The chat": {
    "New chat": SHORTCUTS.newChat,
    "Newer chat": SHORTCUTS.newerChat,
    "Older chat": SHORTCUTS.olderChat,
    "Go to the message box": SHORTCUTS.write,
    "Start a new line": "Shift+Enter",
    "Allow once": SHORTCUTS.allow,
    "Stop the agent": SHORTCUTS.stop,
    "Undo the last turn": SHORTCUTS.undo,
    Redo: SHORTCUTS.redo,
    "Push to talk": SHORTCUTS.talk,
  },
  "The right column": {
    Browser: "Mod+1",
    Changes: "Mod+2",
    Jobs: "Mod+3",
    Plan: "Mod+4",
    Files: "Mod+5",
    "Widen it over the chat": SHORTCUTS.expand,
    "Pick an element": SHORTCUTS.pick,
    "Design by hand": SHORTCUTS.design,
    "The browser’s address": "Mod+L",
    "Reload the browser’s page": "Mod+R",
  },
  "The terminal": {
    "Show it, or leave and hide it": SHORTCUTS.terminal,
    "New terminal": SHORTCUTS.newTerminal,
    "Previous terminal": TERMINAL_SHORTCUTS.previous,
    "Next terminal": TERMINAL_SHORTCUTS.next,
    Copy: TERMINAL_SHORTCUTS.copy,
    Paste: TERMINAL_SHORTCUTS.paste,
    Find: TERMINAL_SHORTCUTS.find,
    "Send the selection to the agent": TERMINAL_SHORTCUTS.send,
    "Leave for the message box": TERMINAL_SHORTCUTS.write,
    "Search commands": TERMINAL_SHORTCUTS.palette,
  },
  Files: {
    "Go to a file": SHORTCUTS.goToFile,
    "Search the files’ text": SHORTCUTS.searchText,
    "New file": SHORTCUTS.newFile,
    Save: SHORTCUTS.save,
    "Attach the selected lines": SHORTCUTS.attachLines,
  },
  Git: {
    Commit: SHORTCUTS.commit,
    "Switch or make a branch": SHORTCUTS.branch,
    Push: SHORTCUTS.push,
    "Pull request": SHORTCUTS.pullRequest,
  },
  "Other views": {
    Board: SHORTCUTS.board,
    "Several attempts of a card": SHORTCUTS.attempts,
    Proofs: SHORTCUTS.proofs,
    Channels: SHORTCUTS.channels,
    Routines: SHORTCUTS.routines,
  },
};

export function KeysDialog() {
  return (
    <Dialog wide title="Keyboard shortcuts" onClose={closeOverlay}>
      <div className="keys" role="group" aria-label="All shortcuts" tabIndex={0}>
        {Object.entries(GROUPS).map(([title, keys]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {Object.entries(keys).map(([does, shortcut]) => (
                <div key={does} className="row">
                  <dt className="grow">{does}</dt>
                  <dd>
                    <kbd className="muted">{showShortcut(shortcut)}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
