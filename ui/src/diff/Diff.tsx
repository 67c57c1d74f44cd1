import { ChevronDown, ChevronRight, FileMinus, FilePlus, Pencil } from "lucide-react";
import { Fragment, useMemo, useState, type ReactNode } from "react";
import type { DiffLine, FileDiff } from "../api/protocol";
import { FileLink, languageOf, useHighlight } from "../components";
import { count } from "../lib/words";
import "./diff.css";

const ICONS = { added: FilePlus, modified: Pencil, deleted: FileMinus };
const MORE_LINES = 1000;

interface LineSlots {
  /** Makes each line's number a button. */
  onComment?: (line: DiffLine) => void;
  below?: (line: DiffLine) => ReactNode;
}

interface DiffProps extends LineSlots {
  file: FileDiff;
  /** How many lines are shown before the user asks for more. */
  lines: number;
  /** Makes the heading a button that folds the lines away. */
  folding?: { open: boolean; toggle: () => void };
  actions?: ReactNode;
}

export function Diff({ file, lines, folding, actions, ...slots }: DiffProps) {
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
          {file.kind !== "modified" && <span className="muted small">{file.kind}</span>}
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
}: Pick<DiffProps, "file" | "lines"> & LineSlots) {
  const [limit, setLimit] = useState(lines);
  const all = useMemo(() => file.hunks.flatMap((hunk) => hunk.lines), [file]);
  const afterGap = new Set(file.hunks.slice(1).map((hunk) => hunk.lines[0]));
  const shown = all.slice(0, limit);
  const coloured = useHighlight(shown.map(({ text }) => text).join("\n"), languageOf(file.path));
  const hidden = all.length - shown.length;

  return (
    <div className="diff-body">
      {shown.map((line, index) => (
        <Fragment key={index}>
          {afterGap.has(line) && <div className="diff-gap" />}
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

export function signOf(line: DiffLine): "+" | "-" | " " {
  if (line.old === null) return "+";
  return line.new === null ? "-" : " ";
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
