import type { SkippedFile } from "../api/protocol";
import { Notice } from "../components";
import { relativeTo } from "../lib/words";

const MAX_LISTED = 20;

interface SkippedProps {
  project: string;
  files: SkippedFile[];
}

export function SkippedList({ project, files }: SkippedProps) {
  const reasons = [...new Map(files.map(({ path, reason }) => [path, reason]))];
  return (
    <ul className="small">
      {reasons.slice(0, MAX_LISTED).map(([path, reason]) => (
        <li key={path}>
          <code>{relativeTo(project, path)}</code>: {reason}
        </li>
      ))}
      {reasons.length > MAX_LISTED && <li>and {reasons.length - MAX_LISTED} more</li>}
    </ul>
  );
}

/** What an undo, a redo or a revert did not touch. */
export function SkippedNotice({ project, files }: SkippedProps) {
  if (files.length === 0) return null;
  return (
    <Notice title="Skipped files">
      <SkippedList project={project} files={files} />
    </Notice>
  );
}
