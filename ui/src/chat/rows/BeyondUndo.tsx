import { Info } from "lucide-react";
import { SkippedList } from "../../changes/SkippedFiles";
import { relativeTo } from "../../lib/words";
import type { Turn } from "../../transcript/transcript";
import { QuietLine } from "./QuietLine";

/** What a turn changed that no checkpoint holds. */
export function BeyondUndo({ project, turn: { seq, skipped } }: { project: string; turn: Turn }) {
  if (skipped.length === 0) return null;
  const paths = new Set(skipped.map(({ path }) => relativeTo(project, path)));
  return (
    <div>
      <QuietLine
        id={`skipped-${seq}`}
        icon={Info}
        verb="Undo does not cover"
        subject={[...paths].join(", ")}
      >
        <SkippedList project={project} files={skipped} />
      </QuietLine>
    </div>
  );
}
