import { FileCode } from "lucide-react";
import { use, type ReactNode } from "react";
import type { SourcePlace } from "../api/protocol";
import { useRequest } from "../lib/useRequest";
import { Button } from "./Button";
import { SourceView } from "./CodeView";
import { Dialog } from "./Dialog";
import { FileLinksContext } from "./FileLink";
import { Notice } from "./Notice";
import { Loading } from "./Spinner";
import { languageOf } from "./useHighlight";

interface SourceDialogProps {
  /** The project's path. */
  project: string;
  place: SourcePlace;
  /** More buttons for the footer. */
  actions?: ReactNode;
  /** What is shown above the file. */
  children?: ReactNode;
  onClose: () => void;
}

/** A look at a source from within a dialog or a choice, which the Files tab would lie behind. */
export function SourceDialog({ project, place, actions, children, onClose }: SourceDialogProps) {
  const { path, line } = place;
  const { reply, failure, loading } = useRequest("project.source", { project, path });
  const links = use(FileLinksContext);
  function openInFiles() {
    onClose();
    links?.open({ path, line: line ?? undefined });
  }
  const footer = (
    <>
      {actions}
      {links && (
        <Button icon={FileCode} onClick={openInFiles}>
          Open in Files
        </Button>
      )}
    </>
  );
  return (
    <Dialog wide title={line ? `${path}:${line}` : path} onClose={onClose} footer={footer}>
      {children}
      {loading && <Loading>Reading the file…</Loading>}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {!loading && reply !== undefined && (
        <SourceView code={reply} language={languageOf(path)} line={line} />
      )}
    </Dialog>
  );
}
