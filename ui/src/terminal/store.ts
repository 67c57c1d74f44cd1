import { create } from "zustand";
import { subscribe } from "../api/client";
import type { TerminalSize, TerminalTab } from "../api/protocol";
import type { Problem } from "../lib/problem";
import { createPersistedStore } from "../shell/persisted";
import { refreshAfterCommand } from "./refresh";

interface Drawer {
  isOpen: boolean;
  /** Its percentage of the window's height. */
  share: number;
  active?: string;
  /** What last fitted, so that a new shell draws its first prompt at the right width. */
  size?: TerminalSize;
  screenReader: boolean;
}

export const DEFAULT_SHARE = 34;

export const useDrawer = createPersistedStore<Drawer>("terminal", {
  isOpen: false,
  share: DEFAULT_SHARE,
  screenReader: false,
});

/** What a terminal is to do as soon as it is on the screen, besides taking the focus. */
export interface Arrival {
  id: string;
  /** A command to type and not to run. */
  command?: string;
  /** Gives the keys that were pressed meanwhile. */
  takeKeys?: () => string;
}

interface Terminals {
  project?: string;
  tabs: TerminalTab[];
  isOpening: boolean;
  failure?: { problem: Problem; retry: () => void };
  arrival?: Arrival;
  isSearching: boolean;
  /** The tab whose closing waits for an answer. */
  closing?: string;
  /** A command that the user has agreed to run, whose tab is about to appear. */
  awaited?: string;
}

export const useTerminals = create<Terminals>(() => ({
  tabs: [],
  isOpening: false,
  isSearching: false,
}));

/** The terminals with something typed on their command line. */
export const unfinishedLines = new Set<string>();

export function activeTab(
  tabs = useTerminals.getState().tabs,
  active = useDrawer.getState().active,
): TerminalTab | undefined {
  return tabs.find(({ id }) => id === active) ?? tabs.at(-1);
}

/** What runs in the foreground of the project's terminals, or of those in one session's worktree. */
export function runningPrograms(session?: string): string[] {
  const tabs = useTerminals.getState().tabs.filter((tab) => !session || tab.session === session);
  return [...new Set(tabs.flatMap(({ status }) => status.program ?? []))];
}

export function isDrawerShown(): boolean {
  return useDrawer.getState().isOpen && activeTab() !== undefined;
}

export function showTerminalTab(arrival: Arrival) {
  useDrawer.setState({ isOpen: true, active: arrival.id });
  useTerminals.setState({ arrival, failure: undefined });
}

export function followTerminals(project: string): () => void {
  useTerminals.setState(
    ({ awaited }) => ({ ...useTerminals.getInitialState(), project, awaited }),
    true,
  );
  return subscribe({ type: "terminals", project }, (update) => {
    if (update.type !== "terminals") return;
    const { tabs: before, awaited } = useTerminals.getState();
    useTerminals.setState({ tabs: update.tabs });
    const isBusy = (id: string) => update.tabs.some((tab) => tab.id === id && tab.status.program);
    if (before.some(({ id, status }) => status.program && !isBusy(id))) refreshAfterCommand();
    const isNew = (tab: TerminalTab) => before.every(({ id }) => id !== tab.id);
    const handed = update.tabs.find((tab) => tab.handedOver === awaited && isNew(tab));
    if (!handed) return;
    useTerminals.setState({ awaited: undefined });
    showTerminalTab({ id: handed.id });
  });
}
