import { useEffect, useEffectEvent, useRef, useState } from "react";
import { foldCase } from "../lib/words";
import { useSought } from "../sessions/store";
import type { Row } from "../transcript/rows";
import { useChat } from "../transcript/store";

function textOf(row: Row): string {
  if (row.type === "prompt") return row.prompt.text;
  return row.type === "text" ? row.text : "";
}

function wordsOf(query: string): string[] {
  return foldCase(query).trim().split(/\s+/);
}

/** The first text with all of the words, or else with the first of them. */
function findText(candidates: string[], words: string[]): number {
  const texts = candidates.map(foldCase);
  const withAll = texts.findIndex((text) => words.every((word) => text.includes(word)));
  return withAll >= 0 ? withAll : texts.findIndex((text) => text.includes(words[0] ?? ""));
}

/** How far below the row's top its line with the match is. */
function offsetOfMatch(row: HTMLElement, words: string[]): number {
  const lines: Range[] = [];
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    for (const { 0: text, index } of (node.textContent ?? "").matchAll(/.+/g)) {
      const line = new Range();
      line.setStart(node, index);
      line.setEnd(node, index + text.length);
      lines.push(line);
    }
  }
  const match = lines[findText(lines.map(String), words)];
  return match ? match.getBoundingClientRect().top - row.getBoundingClientRect().top : 0;
}

/**
 * Shows the match that a search led to, once the whole chat has loaded. Gives its row's key, and a
 * ref for that row: only when it is drawn is the match's place in it known.
 */
export function useSoughtRow(
  session: string,
  rows: Row[],
  show: (index: number, offset: number) => void,
) {
  const sought = useSought((state) => (state.session === session ? state : undefined));
  const isWhole = useChat(({ backlog }) => backlog !== "missing");
  const [found, setFound] = useState<{ sought: typeof sought; key?: string }>();
  const unshown = useRef<{ index: number; words: string[] }>(undefined);
  const seek = useEffectEvent((query: string) => {
    const words = wordsOf(query);
    const index = findText(rows.map(textOf), words);
    unshown.current = { index, words };
    setFound({ sought, key: rows[index]?.key });
    if (index >= 0) show(index, 0);
  });
  // The chat is searched once, and not again with each new row.
  useEffect(() => {
    const query = sought?.query;
    if (!query || !isWhole) return;
    // The list measures its rows first.
    const frame = requestAnimationFrame(() => seek(query));
    return () => cancelAnimationFrame(frame);
  }, [sought, isWhole]);

  function ref(row: HTMLElement | null) {
    if (!row || !unshown.current) return;
    const { index, words } = unshown.current;
    unshown.current = undefined;
    show(index, offsetOfMatch(row, words));
  }
  return { key: found?.sought === sought ? found?.key : undefined, ref };
}
