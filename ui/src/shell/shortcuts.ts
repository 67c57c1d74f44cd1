import { hasNativePicker as isDesktop } from "../api/client";
import { isMac } from "../lib/keys";

export const SHORTCUTS = {
  palette: "Mod+K",
  // A web browser keeps Mod+N for itself.
  newChat: isDesktop ? "Mod+N" : "Mod+Shift+O",
  newerChat: "Mod+[",
  olderChat: "Mod+]",
  write: "Mod+J",
  stop: "Mod+.",
  allow: "Mod+Enter",
  undo: "Mod+Alt+Z",
  redo: "Mod+Alt+Y",
  pick: "Mod+Shift+E",
  design: "Mod+Shift+D",
  talk: "Mod+D",
  board: "Mod+G",
  attempts: "Mod+Alt+A",
  proofs: "Mod+Shift+Y",
  channels: "Mod+Shift+L",
  routines: "Mod+Shift+S",
  commit: "Mod+Shift+G",
  branch: "Mod+Shift+B",
  push: "Mod+Alt+P",
  pullRequest: "Mod+Alt+R",
  inbox: "Mod+I",
  openFolder: "Mod+O",
  goToFile: "Mod+P",
  searchText: "Mod+Shift+H",
  newFile: "Mod+Alt+N",
  save: "Mod+S",
  attachLines: "Mod+L",
  editor: "Mod+Shift+A",
  keys: "Mod+/",
  settings: "Mod+,",
  sidebar: "Mod+B",
  expand: "Mod+Shift+F",
  // macOS keeps Command and this key for its windows.
  terminal: "Ctrl+`",
  newTerminal: "Ctrl+Shift+`",
} as const;

/** Ctrl and a letter belong to the shell. */
const IN_TERMINAL = isMac ? "Mod" : "Mod+Shift";

export const TERMINAL_SHORTCUTS = {
  copy: `${IN_TERMINAL}+C`,
  paste: `${IN_TERMINAL}+V`,
  find: `${IN_TERMINAL}+F`,
  palette: `${IN_TERMINAL}+K`,
  write: `${IN_TERMINAL}+J`,
  send: "Mod+Shift+Enter",
  previous: "Mod+Shift+[",
  next: "Mod+Shift+]",
} as const;
