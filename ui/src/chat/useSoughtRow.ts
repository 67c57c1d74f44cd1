import { useEffect, useEffectEvent, useState } from "react";
import { foldCase } from "../lib/words";
import { useSought } from "../sessions/store";
import type { Row } from "../transcript/rows";
import { useChat } from "../transcript/store";

function textOf(row: Row): string {
  if (row.type === "prompt") return row.prompt.text;
  return row.type === "text" ? row.text : "";
}

/** The first message with all of the query's words, or else with its first. */
function findRow(rows: Row[], query: string): number {
  const words = foldCase(query).trim().split(/\s+/);
  const texts = rows.map((row) => foldCase(textOf(row)));
  const withAll = texts.findIndex((text) => words.every((word) => text.includes(word)));
  return withAll >= 0 ? withAll : texts.findIndex((text) => text.includes(words[0] ?? ""));
}

/** Shows the message that a search led to, once the whole chat has loaded. Gives its row's key. */
export function useSoughtRow(session: string, rows: Row[], show: (index: number) => void) {
  const sought = useSought((state) => (state.session === session ? state : undefined));
  const isWhole = useChat(({ backlog }) => backlog !== "missing");
  const [found, setFound] = useState<{ sought: typeof sought; key?: string }>();
  const seek = useEffectEvent((query: string) => {
    const index = findRow(rows, query);
    setFound({ sought, key: rows[index]?.key });
    if (index >= 0) show(index);
  });
  // The chat is searched once, and not again with each new row.
  useEffect(() => {
    const query = sought?.query;
    if (!query || !isWhole) return;
    // The list measures its rows first.
    const frame = requestAnimationFrame(() => seek(query));
    return () => cancelAnimationFrame(frame);
  }, [sought, isWhole]);
  return found?.sought === sought ? found?.key : undefined;
}
