import { SendHorizontal } from "lucide-react";
import type { ChangedFile, Project } from "../api/protocol";
import { Button } from "../components";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import { showChat } from "../shell/layout";
import { ProblemNotice } from "../shell/ProblemNotice";
import { sendPrompt, useTarget } from "../transcript/target";
import { Strays } from "./CommentedDiff";
import { isWritten, reviewPrompt } from "./comments";
import { updateComments, useComments } from "./store";

interface SendCommentsProps {
  project: Project;
  owner: string;
  files: ChangedFile[];
}

export function SendComments({ project, owner, files }: SendCommentsProps) {
  const comments = useComments(owner);
  const target = useTarget(project);
  const { run, busy, failure, dismiss } = useAction();
  const written = comments.filter(isWritten);
  const unlisted = comments.filter(({ path }) => !files.some((file) => file.path === path));

  async function send() {
    await sendPrompt(target, { text: reviewPrompt(written), attachments: [] });
    updateComments(owner, (all) => all.filter((comment) => !written.includes(comment)));
    showChat();
  }

  return (
    <>
      <Strays owner={owner} comments={unlisted} why="is not among these changes" />
      {failure && <ProblemNotice title="Not sent" problem={failure} onDismiss={dismiss} />}
      {written.length > 0 && (
        <div className="row">
          <span className="grow muted small">They go to the agent as one prompt.</span>
          <Button
            small
            variant="primary"
            icon={SendHorizontal}
            busy={busy}
            onClick={() => run(send)}
          >
            Send {count(written.length, "comment")}
          </Button>
        </div>
      )}
    </>
  );
}
