import { create } from "zustand";
import { createJSONStorage, persist, type StateStorage } from "zustand/middleware";
import { reportError } from "../components";

const storage: StateStorage = {
  getItem: (name) => localStorage.getItem(name),
  removeItem: (name) => localStorage.removeItem(name),
  setItem: (name, value) => {
    try {
      localStorage.setItem(name, value);
    } catch {
      reportError("The window's storage is full. Send or clear long drafts before you close it.");
    }
  },
};

/** A store that outlives the window, and that follows what other windows write to it. */
export function createPersistedStore<State>(name: string, initial: State) {
  const key = `porthole.${name}`;
  const store = create<State>()(
    persist(() => initial, { name: key, storage: createJSONStorage(() => storage) }),
  );
  addEventListener("storage", (event) => {
    if (event.key === key) void store.persist.rehydrate();
  });
  return store;
}

/** A copy of `entries` with `key` set to `value`, or without `key` where there is no value. */
export function withEntry<T>(entries: Record<string, T>, key: string, value: T | undefined) {
  const others = Object.entries(entries).filter(([name]) => name !== key);
  return Object.fromEntries(value === undefined ? others : [...others, [key, value]]);
}
