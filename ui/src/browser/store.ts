import { useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import { subscribe } from "../api/client";
import type { BrowserUpdate } from "../api/protocol";
import { applyUpdate, type BrowserModel } from "./model";

type UpdateOf<Type> = Extract<BrowserUpdate, { type: Type }>;

export const useBrowser = create<BrowserModel>(() => ({ logs: {} }));

const listeners = new Set<(update: BrowserUpdate) => void>();

/** Keeps `useBrowser` current until the returned function is called. */
export function followBrowser(): () => void {
  return subscribe({ type: "browser" }, (message) => {
    if (message.type !== "browser") return;
    useBrowser.setState((model) => applyUpdate(model, message.update), true);
    for (const listener of listeners) listener(message.update);
  });
}

/** For updates that are passing events rather than state. Returns a function that unsubscribes. */
export function onUpdate<Type extends BrowserUpdate["type"]>(
  type: Type,
  handle: (update: UpdateOf<Type>) => void,
): () => void {
  const listener = (update: BrowserUpdate) => {
    if (update.type === type) handle(update as UpdateOf<Type>);
  };
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useUpdate<Type extends BrowserUpdate["type"]>(
  type: Type,
  handle: (update: UpdateOf<Type>) => void,
) {
  const handleLatest = useEffectEvent(handle);
  useEffect(() => onUpdate(type, (update) => handleLatest(update)), [type]);
}
