import { Fragment, useEffect, useState } from "react";
import { Loading, Notice } from "../components";
import type { FilePlace } from "../lib/filePlace";
import { useRequest } from "../lib/useRequest";
import { count } from "../lib/words";
import { useChat } from "../transcript/store";
import type { Scope } from "./workingCopy";

/** A search reads every file, so it waits for a pause in the typing. */
const PAUSE_MS = 250;
const LETTERS_BEFORE_MATCH = 30;

function usePaused(value: string): string {
  const [paused, setPaused] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setPaused(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return paused;
}

function MatchedLine({ text, query }: { text: string; query: string }) {
  const exact = text.indexOf(query);
  const start = exact >= 0 ? exact : text.toLowerCase().indexOf(query.toLowerCase());
  if (start < 0) return text;
  const before = text.slice(0, start).trimStart();
  return (
    <>
      {before.length > LETTERS_BEFORE_MATCH ? `…${before.slice(-LETTERS_BEFORE_MATCH)}` : before}
      <mark>{text.slice(start, start + query.length)}</mark>
      {text.slice(start + query.length)}
    </>
  );
}

interface SearchResultsProps {
  scope: Scope;
  query: string;
  onOpen: (place: FilePlace) => void;
}

export function SearchResults({ scope, query: typed, onOpen }: SearchResultsProps) {
  const query = usePaused(typed);
  const version = useChat(({ transcript }) => transcript.filesVersion);
  const params = query ? { ...scope, query } : undefined;
  const { reply, failure, loading } = useRequest("file.search", params, version);
  if (failure) return <Notice tone="bad">{failure.message}</Notice>;
  if (!reply) return <Loading>Searching…</Loading>;

  const { matches, isCutShort } = reply;
  const found = count(matches.length, "line");
  const summary = isCutShort ? `The first ${found}. Type more to narrow the search.` : found;
  const nothing = "No file has this text. Ignored files are not searched.";
  return (
    <>
      <p className="file-note muted small" role="status">
        {loading || query !== typed ? "Searching…" : matches.length > 0 ? summary : nothing}
      </p>
      {matches.map(({ path, line, text }, index) => (
        <Fragment key={`${path}:${line}`}>
          {path !== matches[index - 1]?.path && (
            <h3 className="file-heading mono truncate">{path}</h3>
          )}
          <button
            type="button"
            className="file-row row mono"
            onClick={() => onOpen({ path, line })}
          >
            <span className="file-line muted">{line}</span>{" "}
            <span className="truncate">
              <MatchedLine text={text} query={query} />
            </span>
          </button>
        </Fragment>
      ))}
    </>
  );
}
