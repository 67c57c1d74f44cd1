import type { ITheme } from "@xterm/xterm";
import { capitalise } from "../lib/words";

const ANSI = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function currentTheme(): ITheme {
  const colours = ANSI.flatMap((name): [string, string][] => [
    [name, token(`ansi-${name}`)],
    [`bright${capitalise(name)}`, token(`ansi-bright-${name}`)],
  ]);
  return {
    ...Object.fromEntries(colours),
    background: token("bg"),
    foreground: token("text"),
    cursor: token("accent"),
    cursorAccent: token("bg"),
    selectionBackground: token("terminal-selection"),
  };
}

export function matchColours() {
  const [match, active] = [token("border-strong"), token("accent")];
  return {
    matchBackground: token("bg-hover"),
    matchBorder: match,
    matchOverviewRuler: match,
    activeMatchBorder: active,
    activeMatchColorOverviewRuler: active,
  };
}
