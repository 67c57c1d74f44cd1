import { useEffect, useMemo, type ReactNode } from "react";
import { create } from "zustand";
import type { highlight } from "./highlighter";

/** Longer code stays plain, since colouring it would hold up the window. */
const MAX_CHARACTERS = 100_000;

const useHighlighter = create<{ highlight?: typeof highlight }>(() => ({}));

export async function loadHighlighter(): Promise<void> {
  const { highlight } = await import("./highlighter");
  useHighlighter.setState({ highlight });
}

/** The lines of `code`: plain at first, and coloured once the grammars have loaded. */
export function useHighlight(code: string, language?: string): ReactNode[] {
  const highlight = useHighlighter((state) => state.highlight);
  const grammar = code.length <= MAX_CHARACTERS ? language : undefined;

  useEffect(() => {
    if (grammar) void loadHighlighter();
  }, [grammar]);

  return useMemo(() => {
    const lines = grammar ? highlight?.(code, grammar) : undefined;
    if (!lines) return code.split("\n");
    return lines.map((tokens) =>
      tokens.map(({ text, className }, index) => (
        <span key={index} className={className}>
          {text}
        </span>
      )),
    );
  }, [code, grammar, highlight]);
}

/** The highlighter knows languages by their file extensions too. */
export function languageOf(path: string): string | undefined {
  return /\.(\w+)$/.exec(path)?.[1]?.toLowerCase();
}
