import type { ISearchResultChangeEvent } from "@xterm/addon-search";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { useEffect, useState, type KeyboardEvent } from "react";
import { IconButton } from "../components";
import { isComposing } from "../lib/keys";
import type { Emulator } from "./emulator";
import { useTerminals } from "./store";
import { matchColours } from "./theme";

export const FIND_FIELD_ID = "terminal-find";

function countOf({ resultIndex, resultCount }: ISearchResultChangeEvent): string {
  if (resultCount === 0) return "No matches";
  return resultIndex < 0 ? `${resultCount} or more` : `${resultIndex + 1} of ${resultCount}`;
}

export function FindBar({ emulator: { search, terminal } }: { emulator: Emulator }) {
  const [query, setQuery] = useState("");
  const [results, setResults] = useState<ISearchResultChangeEvent>();

  useEffect(() => {
    const listener = search.onDidChangeResults(setResults);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);

  // The newest output is the likeliest, so the search goes upwards.
  const findAbove = (text: string) => search.findPrevious(text, { decorations: matchColours() });
  const findBelow = () => search.findNext(query, { decorations: matchColours() });

  function close() {
    useTerminals.setState({ isSearching: false });
    terminal.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") close();
    else if (event.shiftKey) findBelow();
    else findAbove(query);
  }

  return (
    <div className="popover row" role="search">
      <input
        id={FIND_FIELD_ID}
        className="input"
        aria-label="Find in the terminal"
        placeholder="Find"
        autoFocus
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          terminal.clearSelection();
          findAbove(target.value);
        }}
      />
      <span className="terminal-matches small muted" role="status">
        {query && results && countOf(results)}
      </span>
      <IconButton small icon={ChevronUp} label="Match above" onClick={() => findAbove(query)} />
      <IconButton small icon={ChevronDown} label="Match below" onClick={findBelow} />
      <IconButton small icon={X} label="Stop finding" onClick={close} />
    </div>
  );
}
