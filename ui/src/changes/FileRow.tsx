import type { ChangedFile, FileDiff } from "../api/protocol";
import { useToggle } from "../transcript/store";
import { CommentBox } from "./CommentBox";
import { CommentedDiff, isOpenAtFirst, Strays } from "./CommentedDiff";
import { hasItsLine, isOnFile, type Comment } from "./comments";
import { FileActions, HunkActions } from "./FileActions";
import type { Review } from "./store";
import { useReviewDiff } from "./useReviewDiff";

interface FileRowProps {
  review: Review;
  file: ChangedFile;
  comments: Comment[];
  /** The list is long, so its files start folded. */
  isAmongMany: boolean;
}

function withoutLines({ path, kind, lines }: ChangedFile): FileDiff {
  const [added, removed] = lines ?? [0, 0];
  return { path, kind, added, removed, hunks: [], omitted: null };
}

export function FileRow({ review, file, comments, isAmongMany }: FileRowProps) {
  const { owner, place } = review;
  const { path, comparison, renamedFrom, isSecret } = file;
  const heading = withoutLines(file);
  const hasLineComments = comments.some((comment) => !isOnFile(comment));
  const startsOpen = hasLineComments || (!isAmongMany && !isSecret && isOpenAtFirst(heading));
  const [open, toggle] = useToggle(`change-${comparison}-${path}`, startsOpen);
  const { shown, failure } = useReviewDiff(place, file, open);
  const diff = shown?.diff ?? heading;
  const isBlank = shown && diff.hunks.length === 0 && !diff.omitted && shown.notes.length === 0;
  const notes = [
    renamedFrom && `Renamed from ${renamedFrom}`,
    ...(shown?.notes ?? []),
    isBlank && !renamedFrom && (file.kind === "modified" ? "No line differs" : "An empty file"),
    failure?.message ?? (!shown && "Comparing…"),
  ].filter((note) => typeof note === "string");
  const isStray = (comment: Comment) => !isOnFile(comment) && !hasItsLine(comment, [diff]);

  return (
    <div className="changed-file">
      <CommentedDiff
        owner={owner}
        comments={comments}
        comparison={comparison}
        isSecret={isSecret}
        file={diff}
        label={renamedFrom ? "renamed" : undefined}
        notes={notes}
        folding={{ open, toggle }}
        actions={<FileActions review={review} file={file} firstHunk={diff.hunks[0]} />}
        hunkActions={(hunk, index) =>
          // A single hunk has the file's own buttons.
          diff.hunks.length > 1 && (
            <HunkActions
              review={review}
              file={file}
              part={{ hunk, number: index + 1, id: shown?.hunkIds[index] }}
            />
          )
        }
      />
      {isSecret && file.kind === "added" && comparison !== "chat" && comparison !== "turn" && (
        <p className="muted small changed-file-note">
          This file may hold secrets{file.isUntracked && ", so it is staged only by its own button"}
          .
        </p>
      )}
      {comments.filter(isOnFile).map((comment, index) => (
        <CommentBox key={index} owner={owner} comment={comment} />
      ))}
      {shown && <Strays owner={owner} comments={comments.filter(isStray)} />}
    </div>
  );
}
