import { useMemo } from "react";
import { VList } from "virtua";
import { request } from "../api/client";
import type { ChangedFile, Comparison } from "../api/protocol";
import { Button } from "../components";
import { LineCounts } from "../diff/Diff";
import { count } from "../lib/words";
import type { Comment } from "./comments";
import { edit, stageable } from "../git/staging";
import { FileRow } from "./FileRow";
import { useComments, type Review } from "./store";

const MANY_FILES = 40;

const TITLES: Record<Comparison, (files: string) => string> = {
  turn: (files) => `${files} changed in this turn`,
  chat: (files) => `${files} changed in this chat`,
  branch: (files) => `${files} changed on this branch`,
  conflict: (files) => `${files} in conflict`,
  staged: (files) => `${files} staged`,
  unstaged: (files) => `${files} not staged`,
};

interface Group {
  comparison: Comparison;
  files: ChangedFile[];
}

function Heading({ review: { place }, group }: { review: Review; group: Group }) {
  const { comparison, files } = group;
  const total = (side: 0 | 1) => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  const unstageAll = () => request("git.unstage", { place, paths: files.map(({ path }) => path) });
  const paths = stageable(files);
  return (
    <div className="changed-group row">
      <h2 className="muted small grow">{TITLES[comparison](count(files.length, "file"))}</h2>
      {files.every(({ lines }) => lines) && <LineCounts added={total(0)} removed={total(1)} />}
      {comparison === "staged" && (
        <Button small variant="quiet" onClick={() => edit(unstageAll)}>
          Unstage all
        </Button>
      )}
      {paths.length > 0 && (
        <Button
          small
          variant="quiet"
          onClick={() => edit(() => request("git.stage", { place, paths }))}
        >
          Stage all
        </Button>
      )}
    </div>
  );
}

function rowsOf(files: ChangedFile[]): (Group | ChangedFile)[] {
  const comparisons = new Set(files.map(({ comparison }) => comparison));
  return [...comparisons].flatMap((comparison) => {
    const group = { comparison, files: files.filter((file) => file.comparison === comparison) };
    return [group, ...group.files];
  });
}

/** A file that is partly staged has two rows, and a comment shows in only one. */
function rowOf({ path, comparison }: Comment, files: ChangedFile[]) {
  const rows = files.filter((file) => file.path === path);
  return rows.find((file) => file.comparison === comparison) ?? rows[0];
}

export function FileList({ review, files }: { review: Review; files: ChangedFile[] }) {
  const rows = useMemo(() => rowsOf(files), [files]);
  const comments = useComments(review.owner).map((comment) => ({
    comment,
    row: rowOf(comment, files),
  }));
  return (
    <VList className="changed-files" data={rows} bufferSize={800}>
      {(row) =>
        "files" in row ? (
          <Heading key={row.comparison} review={review} group={row} />
        ) : (
          <FileRow
            key={`${row.comparison} ${row.kind} ${row.path}`}
            review={review}
            file={row}
            comments={comments.filter((it) => it.row === row).map((it) => it.comment)}
            isAmongMany={files.length > MANY_FILES}
          />
        )
      }
    </VList>
  );
}
