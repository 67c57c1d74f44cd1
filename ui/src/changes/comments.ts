import type { Comparison, DiffLine, FileDiff, Hunk } from "../api/protocol";
import { signOf } from "../diff/sign";

const MAX_QUOTED_LINES = 30;

export interface Comment {
  path: string;
  /** The line that it stands below. One on the whole file has no numbers. */
  line: DiffLine;
  /** For a comment on a hunk: its first changed line's number, and its changed lines. */
  hunk?: { from: number | null; quoted: string[] };
  /** The diff in which it was written. */
  comparison?: Comparison;
  /** Its lines are not quoted: masking knows neither a key file nor an old commit's secrets. */
  isSecret?: boolean;
  text: string;
}

export function commentOnFile(path: string): Comment {
  return { path, line: { old: null, new: null, text: "" }, text: "" };
}

export function commentOnHunk(path: string, { lines }: Hunk): Comment {
  const changed = lines.filter((line) => signOf(line) !== " ");
  const quoted = changed.slice(0, MAX_QUOTED_LINES).map((line) => signOf(line) + line.text);
  const from = changed.find((line) => line.new !== null)?.new ?? null;
  const line = changed.at(-1);
  return line ? { path, line, hunk: { from, quoted }, text: "" } : commentOnFile(path);
}

export function isOnFile({ line }: Comment): boolean {
  return line.old === null && line.new === null;
}

/** A line that is still in the file has other old numbers in each scope, and after staging. */
export function isOn(comment: Comment, path: string, line: DiffLine): boolean {
  const { old, new: current, text } = comment.line;
  const isInPlace = current === line.new && (current !== null || old === line.old);
  return comment.path === path && isInPlace && text === line.text;
}

export function hasItsLine(comment: Comment, files: FileDiff[]): boolean {
  const hunks = files.find(({ path }) => path === comment.path)?.hunks ?? [];
  return hunks.some(({ lines }) => lines.some((line) => isOn(comment, comment.path, line)));
}

export function placeOf(comment: Comment): string {
  const { path, line, hunk } = comment;
  if (isOnFile(comment)) return path;
  if (line.new === null) return `${path}, removed line ${line.old}`;
  const from = hunk?.from ?? line.new;
  return from < line.new ? `${path}:${from}-${line.new}` : `${path}:${line.new}`;
}

export function isWritten({ text }: Comment): boolean {
  return text.trim() !== "";
}

function quotedLines(comment: Comment): string[] {
  if (comment.isSecret || isOnFile(comment)) return [];
  return comment.hunk?.quoted ?? [comment.line.text.trim()];
}

function paragraphOf(comment: Comment): string {
  const quoted = quotedLines(comment);
  return [placeOf(comment), ...quoted.map((line) => `> ${line}`), comment.text.trim()].join("\n");
}

/** One prompt of all that is written, in the order of the files and their lines. */
export function reviewPrompt(comments: Comment[]): string {
  const numberOf = ({ line }: Comment) => line.new ?? line.old ?? 0;
  const paragraphs = comments
    .filter(isWritten)
    .toSorted((a, b) => a.path.localeCompare(b.path) || numberOf(a) - numberOf(b))
    .map(paragraphOf);
  return ["Please address these comments on the changes.", ...paragraphs].join("\n\n");
}
