import type { NamedItem } from "../api/protocol";
import { useRequest } from "../lib/useRequest";
import type { Mention } from "./mention";

export interface Suggestion extends NamedItem {
  kind: "file" | "subagent" | "command";
}

/** What could complete a mention: commands after a `/`, and subagents and files after an `@`. */
export function useSuggestions(
  project: string,
  session: string | undefined,
  mention: Mention | undefined,
) {
  const isCommand = mention?.sign === "/";
  const query = mention?.query ?? "";
  const shortcuts = useRequest("project.shortcuts", mention && { project });
  const files = useRequest(
    "project.files",
    mention && !isCommand ? { project, session, query } : undefined,
  );

  const named = (isCommand ? shortcuts.reply?.commands : shortcuts.reply?.subagents) ?? [];
  const matching = named.filter(({ name }) => name.toLowerCase().startsWith(query.toLowerCase()));
  const items: Suggestion[] = [
    ...matching.map((item) => ({ ...item, kind: isCommand ? "command" : "subagent" }) as const),
    ...(files.reply ?? []).map((name) => ({ name, description: "", kind: "file" }) as const),
  ];
  const foundNoFile = files.reply !== undefined && items.length === 0;
  return { items, loading: files.loading || shortcuts.loading, foundNoFile };
}
