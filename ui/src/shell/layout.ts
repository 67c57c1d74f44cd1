import { createPersistedStore } from "./persisted";

export type WorkTab = "browser" | "changes" | "jobs" | "plan" | "files";

export type PageName = "proofs" | "channels" | "routines";

interface Layout {
  /** What lies to the right of the sidebar. */
  view: "chat" | "board" | PageName;
  sidebarWidth: number;
  /** The chat's percentage of what the sidebar leaves. */
  chatShare: number;
  sidebarHidden: boolean;
  /** The right column takes the chat's place too. */
  workExpanded: boolean;
  tab: WorkTab;
}

export const DEFAULT_LAYOUT: Layout = {
  view: "chat",
  sidebarWidth: 224,
  chatShare: 46,
  sidebarHidden: false,
  workExpanded: false,
  tab: "browser",
};

export const useLayout = createPersistedStore("layout", DEFAULT_LAYOUT);

export function showTab(tab: WorkTab) {
  useLayout.setState({ view: "chat", tab });
}

export function showChat() {
  useLayout.setState({ view: "chat", workExpanded: false });
}

export function showBoard() {
  useLayout.setState({ view: "board" });
}

export function showPage(view: PageName) {
  useLayout.setState({ view });
}

export function toggleSidebar() {
  useLayout.setState(({ sidebarHidden }) => ({ sidebarHidden: !sidebarHidden }));
}

export function toggleWorkExpanded() {
  useLayout.setState(({ workExpanded }) => ({ workExpanded: !workExpanded }));
}
