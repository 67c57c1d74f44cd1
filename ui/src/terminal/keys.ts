import type { Terminal } from "@xterm/xterm";
import { focusComposer } from "../drafts/store";
import { isMac, isShortcut, type Shortcut } from "../lib/keys";
import { runCommand } from "../shell/command";
import { showChat } from "../shell/layout";
import { showOverlay } from "../shell/overlay";
import { SHORTCUTS, TERMINAL_SHORTCUTS as KEYS } from "../shell/shortcuts";
import { findInTerminal, sendToAgent, showNeighbour } from "./actions";
import { FIND_FIELD_ID } from "./FindBar";
import { activeTab } from "./store";

/** These mean little to a shell, and stay the window's. */
const WINDOW_KEYS: Shortcut[] = [
  SHORTCUTS.terminal,
  SHORTCUTS.newTerminal,
  SHORTCUTS.stop,
  SHORTCUTS.settings,
  ...[1, 2, 3, 4, 5].map((digit) => `Mod+${digit}`),
];

function actionsOf(terminal: Terminal): [Shortcut, () => unknown][] {
  async function copy() {
    if (terminal.hasSelection()) await navigator.clipboard.writeText(terminal.getSelection());
  }
  async function send() {
    const [tab, selection] = [activeTab(), terminal.getSelection()];
    if (!tab || !selection.trim()) return;
    await sendToAgent(tab, selection);
    terminal.clearSelection();
  }
  function find() {
    findInTerminal();
    document.getElementById(FIND_FIELD_ID)?.focus();
  }
  function write() {
    showChat();
    focusComposer();
  }
  return [
    [KEYS.copy, copy],
    [KEYS.send, send],
    [KEYS.find, find],
    [KEYS.write, write],
    [KEYS.palette, () => showOverlay({ type: "palette" })],
    [KEYS.previous, () => showNeighbour(-1)],
    [KEYS.next, () => showNeighbour(1)],
  ];
}

/** Says whether the shell gets a key. The window's shortcuts never see one that it does. */
export function routeKey(event: KeyboardEvent, terminal: Terminal): boolean {
  if (event.type !== "keydown") return true;
  const matches = (shortcut: Shortcut) => isShortcut(event, shortcut);
  const run = actionsOf(terminal).find(([shortcut]) => matches(shortcut))?.[1];
  const isWindows = WINDOW_KEYS.some(matches) || (isMac && event.metaKey);
  if (isWindows && !run) return false;
  event.stopPropagation();
  // The page pastes by itself, which needs no permission to read the clipboard.
  if (!run) return !matches(KEYS.paste);
  event.preventDefault();
  runCommand({ title: "", run });
  return false;
}
