import { useState } from "react";
import type { PullRequestDraft } from "../api/protocol";
import { Button, CheckField, Dialog, Loading, Notice, TextField } from "../components";
import { useRequest } from "../lib/useRequest";
import { count } from "../lib/words";
import { Markdown } from "../markdown/Markdown";
import { setPullRequestText, usePullRequestText } from "./drafts";
import type { Git } from "./store";
import { runTask, useIsBusy } from "./tasks";

interface Props {
  git: Git;
  onClose: () => void;
}

function Form({ git, draft, onClose }: Props & { draft: PullRequestDraft }) {
  const { checkout, branch, staged, unstaged } = git.state;
  const key = `${checkout} ${branch}`;
  const edited = usePullRequestText(key);
  const { title, body } = { ...draft, ...edited };
  const [isDraft, setIsDraft] = useState(false);
  const isBusy = useIsBusy(git);

  async function open() {
    onClose();
    const task = { type: "open_pull_request", title, body, base: draft.base, isDraft } as const;
    if (await runTask(git, task)) setPullRequestText(key, undefined);
  }

  return (
    <div className="stack">
      <p>
        This pushes <code>{branch}</code>, and asks to merge it into <code>{draft.base}</code>.
        {staged + unstaged > 0 &&
          ` It leaves out ${count(staged + unstaged, "uncommitted change")}.`}
      </p>
      <TextField
        label="Title"
        autoFocus
        value={title}
        onChange={(title) => setPullRequestText(key, { ...edited, title })}
      />
      <TextField
        label="Description"
        rows={6}
        value={body}
        onChange={(body) => setPullRequestText(key, { ...edited, body })}
      />
      {draft.evidence ? (
        <div className="card pull-request-evidence">
          <Markdown text={draft.evidence} />
        </div>
      ) : (
        <p className="muted small">
          No gate or proof has run in this chat, so no evidence is added.
        </p>
      )}
      <div className="row">
        <CheckField label="As a draft" checked={isDraft} onChange={setIsDraft} />
        <span className="grow" />
        <Button
          variant="primary"
          disabled={isBusy || title.trim() === ""}
          onClick={() => void open()}
        >
          Push and open
        </Button>
      </div>
    </div>
  );
}

export function PullRequestDialog({ git, onClose }: Props) {
  const { reply, failure } = useRequest("git.draftPullRequest", { place: git.place });
  return (
    <Dialog title="Open a pull request" onClose={onClose}>
      {failure && <Notice>{failure.message}</Notice>}
      {reply && <Form git={git} draft={reply} onClose={onClose} />}
      {!reply && !failure && <Loading>Reading the branch…</Loading>}
    </Dialog>
  );
}
