import { hasNativePicker as isDesktop } from "../api/client";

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
  talk: "Mod+D",
  board: "Mod+G",
  proofs: "Mod+Shift+Y",
  channels: "Mod+Shift+L",
  routines: "Mod+Shift+S",
  inbox: "Mod+I",
  openFolder: "Mod+O",
  editor: "Mod+Shift+A",
  keys: "Mod+/",
  settings: "Mod+,",
  sidebar: "Mod+B",
  expand: "Mod+Shift+F",
} as const;
