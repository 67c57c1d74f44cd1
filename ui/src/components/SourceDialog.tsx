import { FilePen } from "lucide-react";
import type { ReactNode } from "react";
import type { SourcePlace } from "../api/protocol";
import { openInEditor } from "../lib/editor";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { Button } from "./Button";
import { SourceView } from "./CodeView";
import { Dialog } from "./Dialog";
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

export function SourceDialog({ project, place, actions, children, onClose }: SourceDialogProps) {
  const { path, line } = place;
  const { reply, failure, loading } = useRequest("project.source", { project, path });
  const opening = useAction();
  const footer = (
    <>
      {opening.failure && <Notice tone="bad">{opening.failure.message}</Notice>}
      {actions}
      <Button icon={FilePen} onClick={() => opening.run(() => openInEditor(project, path, line))}>
        Open in your editor
      </Button>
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
