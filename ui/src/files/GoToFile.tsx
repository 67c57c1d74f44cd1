import { FileSearch } from "lucide-react";
import { useEffect, useEffectEvent, useState, type KeyboardEvent } from "react";
import { Dialog, Listbox, useListbox } from "../components";
import { mayBePath, parsePlace } from "../lib/filePlace";
import { isSubmit } from "../lib/keys";
import { useRequest } from "../lib/useRequest";
import { baseName } from "../lib/words";
import { useProjects } from "../projects/store";
import { openFile } from "../shell/openFile";
import { closeOverlay } from "../shell/overlay";
import { recentFiles } from "./store";
import { copyLabel, useScope, useWorkingCopy, type Scope } from "./workingCopy";

/** Recent files come first. A whole path also finds a file that is ignored. */
function useFoundFiles(scope: Scope, typed: string) {
  const [query, setQuery] = useState(typed);
  const [recent] = useState(() => recentFiles(scope.project));
  const isMeant = (path: string) => baseName(path).toLowerCase().includes(query.toLowerCase());
  const names = [...(mayBePath(query) ? [query] : []), ...recent.filter(isMeant)];
  const named = useRequest("file.resolve", { ...scope, names });
  const fuzzy = useRequest("project.files", { ...scope, query });
  const isBusy = named.loading || fuzzy.loading;
  // Each search walks the project, so the letters that are typed during one make a single next one.
  if (!isBusy && query !== typed) setQuery(typed);
  const paths = [...(named.reply ?? []), ...(fuzzy.reply ?? [])].filter((path) => path !== null);
  return {
    paths: [...new Set(paths)],
    recent,
    loading: isBusy || query !== typed,
    failure: fuzzy.failure,
  };
}

function Finder({ project }: { project: string }) {
  const scope = useScope(project);
  const { copy } = useWorkingCopy(scope);
  const [typed, setTyped] = useState("");
  const [isSubmitted, setSubmitted] = useState(false);
  const place = parsePlace(typed.trim());
  const { paths, recent, loading, failure } = useFoundFiles(scope, place.path);

  function choose(path: string) {
    closeOverlay();
    openFile({ ...place, path, session: scope.session ?? null });
  }
  const list = useListbox(paths, place.path, choose);

  // An Enter that comes before the results means the best of those, and not of the ones before.
  const chooseBest = useEffectEvent(() => paths[0] && choose(paths[0]));
  useEffect(() => {
    if (isSubmitted && !loading) chooseBest();
  }, [isSubmitted, loading]);

  function onKeyDown(event: KeyboardEvent) {
    if (loading && isSubmit(event)) setSubmitted(true);
    else list.onKeyDown(event);
  }

  return (
    <Dialog bare title="Go to a file" onClose={closeOverlay}>
      <div className="palette-field row">
        <FileSearch size={16} className="muted" />
        <input
          className="grow"
          role="combobox"
          aria-label="File name"
          aria-expanded={paths.length > 0}
          placeholder="A file’s name, or name:line"
          spellCheck={false}
          data-autofocus
          value={typed}
          {...list.fieldProps}
          onChange={({ target }) => {
            setTyped(target.value);
            setSubmitted(false);
          }}
          onKeyDown={onKeyDown}
        />
        {copy && <span className="muted small truncate">{copyLabel(copy)}</span>}
      </div>
      <Listbox state={list} label="Files" className="palette-results">
        {(path) => (
          <>
            <span className="truncate">{baseName(path)}</span>{" "}
            <span className="muted small truncate grow">{path.replace(/\/?[^/]*$/, "")}</span>{" "}
            {recent.includes(path) && <span className="muted small">Recent</span>}
          </>
        )}
      </Listbox>
      {paths.length === 0 && (
        <p className="palette-nothing muted" role="status">
          {loading
            ? "Looking…"
            : (failure?.message ?? "No file matches. For an ignored file, type its whole path.")}
        </p>
      )}
    </Dialog>
  );
}

export function GoToFile() {
  const project = useProjects((state) => state.project?.path);
  return project && <Finder project={project} />;
}
