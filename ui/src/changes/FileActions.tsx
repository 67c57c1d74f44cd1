import { Check, FilePen, MessageSquarePlus, Minus, Plus, Undo2, FileText } from "lucide-react";
import { useState, type ComponentProps } from "react";
import { request } from "../api/client";
import type { ChangedFile, Hunk } from "../api/protocol";
import { Confirm, IconButton, report, reportError } from "../components";
import { refreshChanges } from "../git/store";
import { ignoreSecondClick } from "../lib/clicks";
import { openInEditor } from "../lib/editor";
import { openFile } from "../shell/openFile";
import { useChat } from "../transcript/store";
import { commentOnFile, commentOnHunk } from "./comments";
import { edit } from "../git/staging";
import { stageSame } from "./stageSame";
import { revert } from "./reverts";
import { addComment, type Review } from "./store";

interface Props {
  review: Review;
  file: ChangedFile;
}

/** One hunk of the file, with its number from 1. Without an id it only takes comments. */
interface Part {
  hunk: Hunk;
  number: number;
  id?: string;
}

/** The next row moves under the pointer, so a double click counts once. */
function Action(props: ComponentProps<typeof IconButton>) {
  return <IconButton small onClickCapture={ignoreSecondClick} {...props} />;
}

function subjectOf({ path }: ChangedFile, part?: Part): string {
  return part ? `hunk ${part.number} of ${path}` : path;
}

function StageButton({ review, file, part }: Props & { part?: Part }) {
  const { place, git } = review;
  const subject = subjectOf(file, part);
  const params = { place, paths: [file.path], hunk: part?.id };
  const stage = () => edit(() => request("git.stage", params));
  if (!git || file.path.startsWith("/")) return null;

  switch (file.comparison) {
    case "conflict":
      return part ? null : (
        <Action icon={Check} label={`Mark ${subject} as resolved`} onClick={stage} />
      );
    case "staged":
      return (
        <Action
          icon={Minus}
          label={`Unstage ${subject}`}
          onClick={() => edit(() => request("git.unstage", params))}
        />
      );
    case "unstaged":
      return <Action icon={Plus} label={`Stage ${subject}`} onClick={stage} />;
    default: {
      // This scope looks the same afterwards.
      const staging = () =>
        stageSame(place, file.path, part?.hunk).then(() => report(`Staged ${subject}.`));
      if (git.state.unstaged === 0) return null;
      return <Action icon={Plus} label={`Stage ${subject}`} onClick={() => edit(staging)} />;
    }
  }
}

function RevertButton({ review, file, part }: Props & { part?: Part }) {
  const { workspace, place } = review;
  const { path, comparison } = file;
  const running = useChat(({ transcript }) => transcript.running);
  const [confirming, setConfirming] = useState(false);
  if (comparison === "staged" || comparison === "conflict") return null;
  // The chat's log records this one, so that the agent is told.
  const session = comparison === "chat" && !part ? place.session : undefined;

  async function revertInChat(session: string) {
    const { skipped } = await request("changes.revert", { session, path }).finally(refreshChanges);
    if (skipped[0]) throw new Error(`${path} was left as it is: ${skipped[0].reason}`);
  }

  return (
    <>
      <Action
        icon={Undo2}
        label={running ? "Stop the agent to revert a file" : `Revert ${subjectOf(file, part)}`}
        disabled={running}
        onClick={() =>
          session ? setConfirming(true) : edit(() => revert(workspace, place, file, part?.id))
        }
      />
      {confirming && session && (
        <Confirm
          title="Revert this file?"
          verb="Revert"
          action={() => revertInChat(session)}
          onClose={() => setConfirming(false)}
        >
          All that this chat did to <code>{path}</code> is reverted
          {file.kind === "added" && ", which deletes the file"}. Edits that you made since are kept,
          and you can restore what is removed.
        </Confirm>
      )}
    </>
  );
}

function firstChangedLine(hunk?: Hunk) {
  const lines = hunk?.lines ?? [];
  return (lines.find(({ old }) => old === null) ?? lines[0])?.new;
}

export function FileActions({ review, file, firstHunk }: Props & { firstHunk?: Hunk }) {
  const { path, comparison } = file;
  const line = firstChangedLine(firstHunk);
  const comment = () => addComment(review.owner, { ...commentOnFile(path), comparison });
  // The user's editor is on this machine, and opens the project's own folder.
  const isInEditor = !review.git?.state.isWorktree;
  return (
    <span className="row diff-actions">
      {file.kind !== "deleted" && !path.endsWith("/") && (
        <>
          <Action icon={FileText} label={`Open ${path}`} onClick={() => openFile({ path, line })} />
          {isInEditor && (
            <Action
              icon={FilePen}
              label={`Open ${path} in your editor`}
              onClick={() => void openInEditor(review.place.project, path, line).catch(reportError)}
            />
          )}
        </>
      )}
      <Action icon={MessageSquarePlus} label={`Write a comment on ${path}`} onClick={comment} />
      <RevertButton review={review} file={file} />
      <StageButton review={review} file={file} />
    </span>
  );
}

export function HunkActions({ review, file, part }: Props & { part: Part }) {
  const { path, comparison } = file;
  const comment = () =>
    addComment(review.owner, {
      ...commentOnHunk(path, part.hunk),
      comparison,
      isSecret: file.isSecret,
    });
  return (
    <span className="row diff-actions">
      <Action
        icon={MessageSquarePlus}
        label={`Write a comment on ${subjectOf(file, part)}`}
        onClick={comment}
      />
      {part.id && <RevertButton review={review} file={file} part={part} />}
      {part.id && <StageButton review={review} file={file} part={part} />}
    </span>
  );
}
