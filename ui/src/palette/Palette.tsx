import { Search } from "lucide-react";
import { useState } from "react";
import { Dialog, Listbox, useListbox } from "../components";
import { showShortcut } from "../lib/keys";
import { useRequest } from "../lib/useRequest";
import { useProjects } from "../projects/store";
import { openSession } from "../sessions/store";
import { runCommand, type Command } from "../shell/command";
import { closeOverlay } from "../shell/overlay";
import { currentCommands, currentDestinations } from "./commands";
import "./palette.css";
import { search } from "./search";

const MAX_RESULTS = 100;
/** Three Latin letters, or one character of a script in which that can be a word. */
const MIN_SEARCH_BYTES = 3;

/** Chats whose title matches the query are among the commands already. */
function useChatSearch(query: string): Command[] {
  const project = useProjects((state) => state.project?.path);
  const wanted = project && new TextEncoder().encode(query.trim()).length >= MIN_SEARCH_BYTES;
  const { reply = [] } = useRequest("session.search", wanted ? { project, query } : undefined);
  const unnamed = reply.filter(({ session }) => search([session], query).length === 0);
  return unnamed.map(({ session, excerpt }) => ({
    title: session.title,
    kind: "Chat",
    excerpt,
    run: () => openSession(session.project, session.id, query),
  }));
}

export function Palette({ initialQuery = "" }: { initialQuery?: string }) {
  const [query, setQuery] = useState(initialQuery);
  // The list is fixed while the palette is open, so that no entry moves under the user's Enter.
  const [commands] = useState(() => [...currentCommands(), ...currentDestinations()]);
  const results = [...search(commands, query), ...useChatSearch(query)].slice(0, MAX_RESULTS);
  const list = useListbox(results, query, (command) => {
    closeOverlay();
    runCommand(command);
  });

  return (
    <Dialog bare title="Search and commands" onClose={closeOverlay}>
      <div className="palette-field row">
        <Search size={16} className="muted" />
        <input
          className="grow"
          role="combobox"
          aria-label="Search chats and commands"
          aria-expanded={results.length > 0}
          placeholder="Search chats and commands"
          data-autofocus
          value={query}
          {...list.fieldProps}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={list.onKeyDown}
        />
      </div>
      <Listbox state={list} label="Results" className="palette-results">
        {({ title, kind, excerpt, shortcut }) => (
          <>
            <span className="truncate grow">
              {title} {excerpt && <span className="muted">{excerpt}</span>}
            </span>
            {kind && <span className="muted small">{kind}</span>}
            {shortcut && <kbd className="muted">{showShortcut(shortcut)}</kbd>}
          </>
        )}
      </Listbox>
      {results.length === 0 && (
        <p className="palette-nothing muted" role="status">
          Nothing matches. Try fewer words.
        </p>
      )}
    </Dialog>
  );
}
