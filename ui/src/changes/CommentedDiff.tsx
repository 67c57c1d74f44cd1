import type { ComponentProps } from "react";
import type { Comparison, DiffLine, FileDiff } from "../api/protocol";
import { Diff } from "../diff/Diff";
import "./changes.css";
import { CommentBox } from "./CommentBox";
import { hasItsLine, isOn, placeOf, type Comment } from "./comments";
import { addComment, useComments } from "./store";

const DIFF_LINES = 300;

export function isOpenAtFirst({ added, removed }: FileDiff): boolean {
  return added + removed <= DIFF_LINES;
}

interface CommentedDiffProps extends Omit<
  ComponentProps<typeof Diff>,
  "lines" | "onComment" | "below"
> {
  /** The id of the session or the card whose changes these are. */
  owner: string;
  /** The comments to show, where that is not all of the owner's. */
  comments?: Comment[];
  comparison?: Comparison;
  isSecret?: boolean;
}

export function CommentedDiff({
  owner,
  comments,
  comparison,
  isSecret,
  ...diff
}: CommentedDiffProps) {
  const { path } = diff.file;
  const all = useComments(owner);
  const commentsOn = (line: DiffLine) => (comments ?? all).filter((it) => isOn(it, path, line));

  return (
    <Diff
      {...diff}
      lines={DIFF_LINES}
      onComment={(line) => addComment(owner, { path, line, comparison, isSecret, text: "" })}
      below={(line) =>
        commentsOn(line).map((comment, index) => (
          <CommentBox key={index} owner={owner} comment={comment} />
        ))
      }
    />
  );
}

interface StraysProps {
  owner: string;
  comments: Comment[];
  why?: string;
}

/** Comments that have no line to stand below. */
export function Strays({ owner, comments, why = "has changed since this comment" }: StraysProps) {
  return comments.map((comment, index) => (
    <div key={index}>
      <p className="muted small">
        {placeOf(comment)} {why}:
      </p>
      <CommentBox owner={owner} comment={comment} />
    </div>
  ));
}

/** The comments whose lines are no longer in the diff. */
export function StrayComments({ owner, files }: { owner: string; files: FileDiff[] }) {
  const strays = useComments(owner).filter((comment) => !hasItsLine(comment, files));
  return <Strays owner={owner} comments={strays} />;
}
