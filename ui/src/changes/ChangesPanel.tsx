import { FileDiff as FileDiffIcon, SendHorizontal } from "lucide-react";
import { VList } from "virtua";
import type { FileDiff, Project } from "../api/protocol";
import { Button, EmptyState } from "../components";
import { LineCounts } from "../diff/Diff";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import { showChat } from "../shell/layout";
import { ProblemNotice } from "../shell/ProblemNotice";
import { sendPrompt, useTarget } from "../transcript/target";
import { ChangedFile } from "./ChangedFile";
import "./changes.css";
import { StrayComments } from "./CommentedDiff";
import { isWritten, reviewPrompt } from "./comments";
import { Comparing } from "./Comparing";
import { DisplacedBar } from "./Displaced";
import { updateComments, useComments, type useChanges } from "./store";

interface ReviewProps {
  project: Project;
  session: string;
  files: FileDiff[];
}

function SendComments({ project, session, files }: ReviewProps) {
  const comments = useComments(session);
  const target = useTarget(project);
  const { run, busy, failure, dismiss } = useAction();
  const written = comments.filter(isWritten);

  async function send() {
    await sendPrompt(target, { text: reviewPrompt(written), attachments: [] });
    updateComments(session, (all) => all.filter((comment) => !written.includes(comment)));
    showChat();
  }

  if (files.length + comments.length === 0) return null;
  return (
    <div className="changes-footer stack">
      <StrayComments owner={session} files={files} />
      {failure && <ProblemNotice title="Not sent" problem={failure} onDismiss={dismiss} />}
      <div className="row">
        <span className="grow muted small">Click a line’s number to comment on it.</span>
        {written.length > 0 && (
          <Button variant="primary" icon={SendHorizontal} busy={busy} onClick={() => run(send)}>
            Send {count(written.length, "comment")}
          </Button>
        )}
      </div>
    </div>
  );
}

function ChangedFiles({ session, files }: Omit<ReviewProps, "project">) {
  const total = (key: "added" | "removed") => files.reduce((sum, file) => sum + file[key], 0);
  return (
    <>
      <div className="panel-bar row">
        <span className="muted small grow">{count(files.length, "file")} changed in this chat</span>
        <LineCounts added={total("added")} removed={total("removed")} />
      </div>
      <VList className="changed-files" data={files} bufferSize={800}>
        {(file) => <ChangedFile key={file.path} session={session} file={file} />}
      </VList>
    </>
  );
}

interface ChangesPanelProps {
  project: Project;
  changes: ReturnType<typeof useChanges>;
}

export function ChangesPanel({ project, changes }: ChangesPanelProps) {
  const { session, reply, failure, loading, reload } = changes;
  const files = reply ?? [];

  if (failure || (loading && !reply)) return <Comparing failure={failure} onRetry={reload} />;
  return (
    <>
      {session && <DisplacedBar key={session} project={project.path} session={session} />}
      {session && files.length > 0 ? (
        <ChangedFiles session={session} files={files} />
      ) : (
        <EmptyState icon={FileDiffIcon} title="No changes">
          What the agent and its commands change in this chat appears here, to review, comment on or
          revert.
        </EmptyState>
      )}
      {session && <SendComments project={project} session={session} files={files} />}
    </>
  );
}
