import { CornerLeftUp, Folder } from "lucide-react";
import { useLayoutEffect, useRef, useState, type FormEvent } from "react";
import { Button, Dialog, IconButton, Loading, Notice } from "../components";
import { focusComposer } from "../drafts/store";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { baseName } from "../lib/words";
import { closeOverlay } from "../shell/overlay";
import "./projects.css";
import { moveProject, openProject } from "./store";

/**
 * Chooses a folder on the engine's machine, which a web browser's own picker cannot name. With
 * `missing`, the folder is where the project of that path has moved to.
 */
export function FolderDialog({ missing }: { missing?: string }) {
  const [browsed, setBrowsed] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const listing = useRequest("project.folders", { path: browsed });
  const opening = useAction();
  const path = typed ?? browsed ?? listing.reply?.path ?? "";
  const parent = listing.reply?.parent;
  const failure = opening.failure ?? listing.failure;

  // The home folder arrives after the field has the focus. What is typed then must replace it.
  const field = useRef<HTMLInputElement>(null);
  const isUntouched = typed === undefined && browsed === undefined;
  useLayoutEffect(() => {
    if (isUntouched) field.current?.setSelectionRange(0, path.length);
  }, [isUntouched, path]);

  function browse(folder: string | undefined) {
    setBrowsed(folder);
    setTyped(undefined);
    opening.dismiss();
  }

  function open(event: FormEvent) {
    event.preventDefault();
    opening.run(async () => {
      await (missing ? moveProject(missing, path.trim()) : openProject(path.trim()));
      closeOverlay();
      // The composer could not take the focus while the dialog was open.
      focusComposer();
    });
  }

  return (
    <Dialog
      title={missing ? `Locate ${baseName(missing)}` : "Open a folder"}
      onClose={closeOverlay}
    >
      <div className="stack">
        {missing && (
          <p className="muted">
            Choose the folder that was at {missing}. It gets the project’s chats, cards, routines
            and trust.
          </p>
        )}
        <form className="row" onSubmit={open}>
          <IconButton
            icon={CornerLeftUp}
            label={listing.failure ? "Go to the home folder" : "Go up"}
            disabled={parent === null}
            onClick={() => browse(parent ?? undefined)}
          />
          <input
            ref={field}
            className="input mono grow"
            aria-label="Path"
            data-autofocus
            spellCheck={false}
            value={path}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" variant="primary" busy={opening.busy} disabled={!path.trim()}>
            Open
          </Button>
        </form>
        {failure && <Notice tone="bad">{failure.message}</Notice>}
        <div className="folders">
          {listing.loading && !listing.reply && <Loading>Reading the folder…</Loading>}
          {listing.reply?.folders.length === 0 && <p className="muted small">No subfolders.</p>}
          {listing.reply?.folders.map((folder) => (
            <button key={folder} className="list-button row" onClick={() => browse(folder)}>
              <Folder size={15} className="muted" />
              <span className="truncate">{baseName(folder)}</span>
            </button>
          ))}
        </div>
      </div>
    </Dialog>
  );
}
