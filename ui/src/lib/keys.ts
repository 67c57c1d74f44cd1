import type { KeyboardEvent as ReactKeyboardEvent } from "react";

export const isMac = navigator.userAgent.includes("Mac OS");

/** Keys joined by "+", where "Mod" is Command on macOS and Control elsewhere: "Mod+Shift+E". */
export type Shortcut = string;

const SYMBOLS: Record<string, string> = {
  Mod: isMac ? "⌘" : "Ctrl",
  Alt: isMac ? "⌥" : "Alt",
  Enter: "↵",
};

export function showShortcut(shortcut: Shortcut): string {
  return shortcut
    .split("+")
    .map((key) => SYMBOLS[key] ?? key)
    .join(" ");
}

/** The keys whose character changes with Shift, or is a dead key in many layouts. */
function shiftedPlace({ code, shiftKey }: KeyboardEvent): string | undefined {
  if (code === "Backquote") return "`";
  return shiftKey ? { BracketLeft: "[", BracketRight: "]" }[code] : undefined;
}

export function isShortcut(event: KeyboardEvent, shortcut: Shortcut): boolean {
  const keys = shortcut.split("+");
  // Where a layout puts no Latin letter or digit on such a key, the physical key decides.
  const place = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1] ?? shiftedPlace(event);
  const pressed =
    /^[\w,./]+$/.test(event.key) && event.key !== "Dead" ? event.key : (place ?? event.key);
  // Many layouts need Shift for a slash.
  const isShifted = event.shiftKey && event.key !== "/";
  return (
    pressed.toLowerCase() === keys.at(-1)?.toLowerCase() &&
    (keys.includes("Ctrl")
      ? event.ctrlKey
      : (isMac ? event.metaKey : event.ctrlKey) === keys.includes("Mod")) &&
    isShifted === keys.includes("Shift") &&
    event.altKey === keys.includes("Alt")
  );
}

/** WebKit ends a composition before the Enter that ends it, and marks that key with code 229. */
export function isComposing(event: ReactKeyboardEvent): boolean {
  return event.nativeEvent.isComposing || event.keyCode === 229;
}

export function isSubmit(event: ReactKeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !isComposing(event);
}

export function isTyping({ target }: KeyboardEvent): boolean {
  const isField = target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement;
  return isField && target.value !== "";
}
