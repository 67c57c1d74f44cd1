import { FilePen } from "lucide-react";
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
  onClose: () => void;
}

export function SourceDialog({ project, place: { path, line }, onClose }: SourceDialogProps) {
  const { reply, failure, loading } = useRequest("project.source", { project, path });
  const opening = useAction();
  const footer = (
    <>
      {opening.failure && <Notice tone="bad">{opening.failure.message}</Notice>}
      <Button icon={FilePen} onClick={() => opening.run(() => openInEditor(project, path, line))}>
        Open in your editor
      </Button>
    </>
  );
  return (
    <Dialog wide title={line ? `${path}:${line}` : path} onClose={onClose} footer={footer}>
      {loading && <Loading>Reading the file…</Loading>}
      {failure && <Notice tone="bad">{failure.message}</Notice>}
      {reply !== undefined && <SourceView code={reply} language={languageOf(path)} line={line} />}
    </Dialog>
  );
}
