import { FileDiff as FileDiffIcon } from "lucide-react";
import { useState } from "react";
import { VList } from "virtua";
import type { Card, FileDiff } from "../../api/protocol";
import { CommentedDiff, isOpenAtFirst, StrayComments } from "../../changes/CommentedDiff";
import { Comparing } from "../../changes/Comparing";
import { EmptyState } from "../../components";
import { useRequest } from "../../lib/useRequest";
import { hasWork } from "../status";

function Files({ card, files }: { card: Card; files: FileDiff[] }) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  function foldingOf(file: FileDiff) {
    const open = toggled[file.path] ?? isOpenAtFirst(file);
    return { open, toggle: () => setToggled({ ...toggled, [file.path]: !open }) };
  }
  return (
    <VList className="changed-files" data={files} bufferSize={800}>
      {(file) => (
        <div key={file.path} className="changed-file">
          <CommentedDiff owner={card.id} file={file} folding={foldingOf(file)} />
        </div>
      )}
    </VList>
  );
}

export function ChangesTab({ card }: { card: Card }) {
  const { status, steps, evidence } = card.run;
  const params = hasWork(card) ? { card: card.id } : undefined;
  const version = `${status.type} ${steps} ${evidence?.commit}`;
  const { reply, failure, loading, reload } = useRequest("card.diff", params, version);
  const files = reply ?? [];

  if (failure || (loading && !reply)) return <Comparing failure={failure} onRetry={reload} />;
  if (card.role === "done" && card.run.changed.files === 0) {
    return (
      <EmptyState icon={FileDiffIcon} title="No changes">
        The card is done, and had nothing to merge.
      </EmptyState>
    );
  }
  if (card.role === "done") {
    return (
      <EmptyState icon={FileDiffIcon} title="Merged">
        Its changes are in the project now. The chat shows each edit.
      </EmptyState>
    );
  }
  return (
    <>
      {files.length > 0 ? (
        <Files card={card} files={files} />
      ) : (
        <EmptyState icon={FileDiffIcon} title="No changes">
          What the card’s agent changes appears here.
        </EmptyState>
      )}
      <div className="card-changes-footer stack">
        <StrayComments owner={card.id} files={files} />
        {files.length > 0 && <p className="muted small">Click a line’s number to comment on it.</p>}
      </div>
    </>
  );
}
