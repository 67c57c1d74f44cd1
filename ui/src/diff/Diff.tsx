import { ChevronDown, ChevronRight, FileMinus, FilePlus, Pencil } from "lucide-react";
import { Fragment, useMemo, useState, type ReactNode } from "react";
import type { DiffLine, FileDiff, Hunk } from "../api/protocol";
import { FileLink, languageOf, useHighlight } from "../components";
import { count } from "../lib/words";
import "./diff.css";
import { signOf } from "./sign";

const ICONS = { added: FilePlus, modified: Pencil, deleted: FileMinus };
const MORE_LINES = 1000;

interface LineSlots {
  /** Makes each line's number a button. */
  onComment?: (line: DiffLine) => void;
  below?: (line: DiffLine) => ReactNode;
}

interface BodySlots extends LineSlots {
  /** What the lines do not show, such as a new mode. */
  notes?: string[];
  hunkActions?: (hunk: Hunk, index: number) => ReactNode;
}

interface DiffProps extends BodySlots {
  /** A word for the kind of change, in place of the usual one. */
  label?: string;
  file: FileDiff;
  /** How many lines are shown before the user asks for more. */
  lines: number;
  /** Makes the heading a button that folds the lines away. */
  folding?: { open: boolean; toggle: () => void };
  actions?: ReactNode;
}

export function Diff({ file, lines, label, folding, actions, ...slots }: DiffProps) {
  const kind = label ?? (file.kind === "modified" ? undefined : file.kind);
  const Icon = folding ? (folding.open ? ChevronDown : ChevronRight) : ICONS[file.kind];
  const Heading = folding ? "button" : "div";
  return (
    <div className="card diff" role="group" aria-label={`Changes to ${file.path}`}>
      <div className="diff-header row">
        <Heading className="row grow" aria-expanded={folding?.open} onClick={folding?.toggle}>
          <Icon size={14} />
          <span className="diff-path mono">
            {folding ? (
              file.path
            ) : (
              <FileLink isPath to={firstChangeOf(file)}>
                {file.path}
              </FileLink>
            )}
          </span>
          {kind && <span className="muted small">{kind}</span>}
        </Heading>
        <LineCounts added={file.added} removed={file.removed} />
        {actions}
      </div>
      {folding?.open !== false && <DiffBody file={file} lines={lines} {...slots} />}
    </div>
  );
}

function firstChangeOf({ path, hunks }: FileDiff): string {
  const lines = hunks[0]?.lines ?? [];
  const line = lines.find(({ old }) => old === null)?.new ?? lines[0]?.new;
  return `${path}:${line ?? 1}`;
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="line-counts mono">
      {added > 0 && <span className="good">+{added}</span>}
      {removed > 0 && <span className="bad">−{removed}</span>}
    </span>
  );
}

function DiffBody({
  file,
  lines,
  onComment,
  below,
  notes,
  hunkActions,
}: Pick<DiffProps, "file" | "lines"> & BodySlots) {
  const [limit, setLimit] = useState(lines);
  const all = useMemo(() => file.hunks.flatMap((hunk) => hunk.lines), [file]);
  const starts = new Map(file.hunks.map((hunk, index) => [hunk.lines[0], { hunk, index }]));
  const shown = all.slice(0, limit);
  const coloured = useHighlight(shown.map(({ text }) => text).join("\n"), languageOf(file.path));
  const hidden = all.length - shown.length;

  function above(line: DiffLine) {
    const start = starts.get(line);
    if (!start) return null;
    const actions = hunkActions?.(start.hunk, start.index);
    if (actions) return <div className="diff-hunk row">{actions}</div>;
    return start.index > 0 && <div className="diff-gap" />;
  }

  return (
    <div className="diff-body">
      {notes?.map((note) => (
        <p key={note} className="diff-note">
          {note}
        </p>
      ))}
      {shown.map((line, index) => (
        <Fragment key={index}>
          {above(line)}
          <Line line={line} onComment={onComment}>
            {coloured[index]}
          </Line>
          {below?.(line)}
        </Fragment>
      ))}
      {hidden > 0 && (
        <button type="button" className="diff-note" onClick={() => setLimit(limit + MORE_LINES)}>
          Show {count(Math.min(hidden, MORE_LINES), "more line")}
        </button>
      )}
      {hidden === 0 && file.omitted && <p className="diff-note">Not shown: {file.omitted}</p>}
    </div>
  );
}

interface LineProps extends Pick<LineSlots, "onComment"> {
  line: DiffLine;
  children: ReactNode;
}

function Line({ line, onComment, children }: LineProps) {
  const number = line.new ?? line.old;
  const label = `Comment on ${line.new === null ? "removed line" : "line"} ${number}`;
  return (
    <div className="diff-line mono" data-sign={signOf(line)}>
      {onComment ? (
        <button
          className="diff-number"
          aria-label={label}
          title={label}
          onClick={() => onComment(line)}
        >
          {number}
        </button>
      ) : (
        <span className="diff-number">{number}</span>
      )}
      <span className="diff-sign">{signOf(line)}</span>
      <code>{children}</code>
    </div>
  );
}
