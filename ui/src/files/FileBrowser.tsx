import { FilePlus } from "lucide-react";
import { useEffect, useRef } from "react";
import { create } from "zustand";
import type { WorkingCopy } from "../api/protocol";
import { IconButton } from "../components";
import type { FilePlace } from "../lib/filePlace";
import { openFile } from "../shell/openFile";
import { askPanel, usePanelRequest } from "./commands";
import { FolderTree } from "./FolderTree";
import { SearchResults } from "./SearchResults";
import { UnsavedElsewhere } from "./UnsavedElsewhere";
import type { Scope } from "./workingCopy";

/** It outlasts a look at one of the results. */
const useSearch = create(() => ({ query: "" }));

/** The folders, or the lines that a search finds. */
export function FileBrowser({ scope, copy }: { scope: Scope; copy: WorkingCopy }) {
  const { query } = useSearch();
  const field = useRef<HTMLInputElement>(null);
  const wantsSearch = usePanelRequest(({ wanted }) => wanted === "search");
  const open = (place: FilePlace) => openFile({ ...place, session: scope.session ?? null });

  useEffect(() => {
    if (!wantsSearch) return;
    field.current?.focus();
    field.current?.select();
    usePanelRequest.setState({ wanted: undefined });
  }, [wantsSearch]);

  return (
    <>
      <div className="file-bar row">
        <input
          ref={field}
          className="input grow"
          type="search"
          aria-label="Search the files’ text"
          placeholder="Search the files’ text"
          spellCheck={false}
          value={query}
          onChange={({ target }) => useSearch.setState({ query: target.value })}
        />
        <IconButton icon={FilePlus} label="New file" onClick={() => askPanel("new")} />
      </div>
      <div className="file-list">
        <UnsavedElsewhere copy={copy} />
        {query.trim() ? (
          <SearchResults scope={scope} query={query} onOpen={open} />
        ) : (
          <FolderTree scope={scope} folder="" onOpen={(path) => open({ path })} />
        )}
      </div>
    </>
  );
}
