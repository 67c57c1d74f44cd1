import { Info } from "lucide-react";
import { SkippedList } from "../../changes/SkippedFiles";
import { relativeTo } from "../../lib/words";
import type { Turn } from "../../transcript/transcript";
import { ExpandableLine } from "./ExpandableLine";

/** What a turn changed that no checkpoint holds. */
export function UndoExclusions({
  project,
  turn: { seq, skipped },
}: {
  project: string;
  turn: Turn;
}) {
  if (skipped.length === 0) return null;
  const paths = new Set(skipped.map(({ path }) => relativeTo(project, path)));
  return (
    <div>
      <ExpandableLine
        id={`skipped-${seq}`}
        icon={Info}
        verb="Undo does not cover"
        subject={[...paths].join(", ")}
      >
        <SkippedList project={project} files={skipped} />
      </ExpandableLine>
    </div>
  );
}
