import type { KeyboardEvent } from "react";
import { isShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import { send } from "./commands";

export const ADDRESS_BAR_ID = "browser-address";

/** The letter that was pressed with Ctrl or Command, and without Alt. */
export function commandKey({ ctrlKey, metaKey, altKey, key }: KeyboardEvent): string | undefined {
  return (ctrlKey || metaKey) && !altKey ? key.toLowerCase() : undefined;
}

/** The keys that belong to the browser rather than to the page. */
export function browserShortcut(event: KeyboardEvent): (() => void) | undefined {
  const key = commandKey(event);
  if (key === "l") return () => document.getElementById(ADDRESS_BAR_ID)?.focus();
  if (key === "r" || event.key === "F5") return () => send({ type: "reload" });
  if (key === "[") return () => send({ type: "back" });
  if (key === "]") return () => send({ type: "forward" });
  return undefined;
}

/** These shortcuts stay within reach while the page has the keyboard. */
export function isWindowShortcut(event: KeyboardEvent): boolean {
  const { palette, pick, design, stop, write, terminal, goToFile } = SHORTCUTS;
  return [palette, pick, design, stop, write, terminal, goToFile].some((shortcut) =>
    isShortcut(event.nativeEvent, shortcut),
  );
}
