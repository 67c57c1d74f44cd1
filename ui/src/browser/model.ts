import type {
  BrowserContextInfo,
  BrowserState,
  BrowserUpdate,
  ConsoleEntry,
  NetworkEntry,
  Tab,
  TabId,
} from "../api/protocol";

export const KEPT_ENTRIES = 500;

export interface TabLog {
  console: ConsoleEntry[];
  network: NetworkEntry[];
}

export interface BrowserModel {
  /** The state is absent until the engine has answered. */
  state?: BrowserState;
  logs: Record<TabId, TabLog>;
  /** The cards that have a browser of their own, and the one that is shown. */
  cards?: { contexts: BrowserContextInfo[]; shown: string | null };
}

const EMPTY_LOG: TabLog = { console: [], network: [] };

export function activeTab({ state }: BrowserModel): Tab | undefined {
  return state?.tabs.find((tab) => tab.id === state.active);
}

export function logOf(model: BrowserModel, tab: TabId): TabLog {
  return model.logs[tab] ?? EMPTY_LOG;
}

export function applyUpdate(model: BrowserModel, update: BrowserUpdate): BrowserModel {
  const withLog = (tab: TabId, change: Partial<TabLog>) => ({
    ...model,
    logs: { ...model.logs, [tab]: { ...logOf(model, tab), ...change } },
  });
  switch (update.type) {
    case "state": {
      const logsOfOpenTabs = update.state.tabs.map(({ id }) => [id, logOf(model, id)] as const);
      return { ...model, state: update.state, logs: Object.fromEntries(logsOfOpenTabs) };
    }
    case "contexts":
      return { ...model, cards: { contexts: update.contexts, shown: update.shown } };
    case "cleared":
      return withLog(update.tab, EMPTY_LOG);
    case "console":
      return withLog(update.tab, {
        console: merged(logOf(model, update.tab).console, update.entries),
      });
    case "network":
      return withLog(update.tab, {
        network: merged(logOf(model, update.tab).network, update.entries),
      });
    default:
      return model;
  }
}

function merged<Entry extends { id: number }>(known: Entry[], fresh: Entry[]): Entry[] {
  const byId = new Map([...known, ...fresh].map((entry) => [entry.id, entry]));
  return [...byId.values()].sort((a, b) => a.id - b.id).slice(-KEPT_ENTRIES);
}
