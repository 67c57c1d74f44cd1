import { ChevronDown, ChevronRight, File } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { Loading, Notice, RetryButton } from "../components";
import { useRequest } from "../lib/useRequest";
import { count } from "../lib/words";
import { withEntry } from "../shell/persisted";
import { useChat } from "../transcript/store";
import type { Scope } from "./workingCopy";

const ENTRIES_AT_ONCE = 300;

/** By the project and the folder's path. */
const useExpanded = create<{ folders: Record<string, true> }>(() => ({ folders: {} }));

interface TreeProps {
  scope: Scope;
  /** Empty for the root, and else ending in a slash. */
  folder: string;
  onOpen: (path: string) => void;
}

function Subfolder({ name, ...tree }: TreeProps & { name: string }) {
  const key = `${tree.scope.project}/${tree.folder}`;
  const isOpen = useExpanded(({ folders }) => key in folders);
  const Icon = isOpen ? ChevronDown : ChevronRight;
  function toggle() {
    useExpanded.setState(({ folders }) => ({
      folders: withEntry(folders, key, isOpen ? undefined : true),
    }));
  }
  return (
    <li>
      <button type="button" className="file-row row" aria-expanded={isOpen} onClick={toggle}>
        <Icon size={14} className="muted" />
        <span className="truncate">{name}</span>
      </button>
      {isOpen && <FolderTree {...tree} />}
    </li>
  );
}

/** A folder's entries, with those that git ignores. */
export function FolderTree({ scope, folder, onOpen }: TreeProps) {
  const version = useChat(({ transcript }) => transcript.filesVersion);
  const params = { ...scope, path: `./${folder}` };
  const { reply, failure, reload } = useRequest("file.list", params, version);
  const [limit, setLimit] = useState(ENTRIES_AT_ONCE);
  if (failure) {
    return (
      <Notice tone="bad" actions={<RetryButton onClick={reload} />}>
        {failure.message}
      </Notice>
    );
  }
  if (!reply) return <Loading>Reading the folder…</Loading>;

  const folders = reply.folders.filter((name) => name !== ".git");
  const total = folders.length + reply.files.length;
  return (
    <ul className="file-tree" aria-label={folder || "Folders and files"}>
      {folders.slice(0, limit).map((name) => (
        <Subfolder
          key={name}
          name={name}
          scope={scope}
          folder={`${folder}${name}/`}
          onOpen={onOpen}
        />
      ))}
      {reply.files.slice(0, Math.max(limit - folders.length, 0)).map((name) => (
        <li key={name}>
          <button type="button" className="file-row row" onClick={() => onOpen(folder + name)}>
            <File size={14} className="muted" />
            <span className="truncate">{name}</span>
          </button>
        </li>
      ))}
      {total === 0 && <li className="file-note muted small">This folder is empty.</li>}
      {total > limit && (
        <li>
          <button type="button" className="file-row row muted" onClick={() => setLimit(2 * limit)}>
            Show more of {count(total, "entry", "entries")}
          </button>
        </li>
      )}
      {reply.isCutShort && (
        <li className="file-note muted small">
          It has more than can be listed. Go to a file by its path.
        </li>
      )}
    </ul>
  );
}
