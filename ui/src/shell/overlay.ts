import { create } from "zustand";
import type { SessionSummary } from "../api/protocol";

export type SettingsPage =
  | "models"
  | "rules"
  | "agents"
  | "skills"
  | "loops"
  | "mcp"
  | "import"
  | "config"
  | "disk"
  | "doctor";

/** What lies over the window. There is one at a time. */
export type Overlay =
  | { type: "palette"; query?: string }
  | { type: "inbox" | "keys" | "files" }
  | { type: "folders"; missing?: string }
  | { type: "close_project"; path: string; programs: string[] }
  | { type: "settings"; page: SettingsPage }
  | { type: "rename" | "delete"; session: SessionSummary };

export const useOverlay = create<{ overlay?: Overlay }>(() => ({}));

export function showOverlay(overlay: Overlay) {
  useOverlay.setState({ overlay });
}

export function showSettings(page: SettingsPage) {
  showOverlay({ type: "settings", page });
}

export function closeOverlay() {
  useOverlay.setState({ overlay: undefined });
}
