import { GitCommitHorizontal, Sparkles } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { request } from "../api/client";
import type { ChangedFile, Project } from "../api/protocol";
import { Button } from "../components";
import { isShortcut } from "../lib/keys";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import { useTarget } from "../transcript/target";
import { updateCommitDraft, useCommitDraft, type CommitDraft } from "./drafts";
import type { Git } from "./store";
import { runTask, useIsBusy } from "./tasks";
import { changedSinceStaging, edit, stageable } from "./staging";
import { useOnIntent } from "./useOnIntent";

interface CommitBoxProps {
  project: Project;
  git: Git;
  uncommitted: ChangedFile[];
}

function withProposal(draft: CommitDraft, text: string): CommitDraft {
  if (draft.message.trim() === "") return { ...draft, message: text };
  // What the user typed earlier stays on offer.
  if (draft.other?.isTyped) return { ...draft, message: `${draft.message}\n\n${text}` };
  return { ...draft, other: { text, isTyped: false } };
}

function OtherMessage({ checkout }: { checkout: string }) {
  const { message, other } = useCommitDraft(checkout);
  if (!other) return null;
  const swapped = { message: other.text, other: { text: message, isTyped: !other.isTyped } };
  return (
    <div className="row small">
      <span className="grow truncate muted" title={other.text}>
        {other.isTyped ? "Yours" : "Proposed"}: {other.text}
      </span>
      <Button small onClick={() => updateCommitDraft(checkout, () => swapped)}>
        Use this
      </Button>
    </div>
  );
}

/** An undo, a fix for a hook or any other edit leaves what was staged as it was. */
function ChangedSinceStaging({ git: { place }, paths }: { git: Git; paths: string[] }) {
  if (paths.length === 0) return null;
  const which =
    paths.length === 1 ? `${paths[0]} differs` : `${count(paths.length, "file")} differ`;
  return (
    <div className="row small">
      <span className="grow muted">{which} from the staged version, which the commit takes.</span>
      <Button small onClick={() => edit(() => request("git.stage", { place, paths }))}>
        Stage again
      </Button>
    </div>
  );
}

export function CommitBox({ project, git, uncommitted }: CommitBoxProps) {
  const { place, state } = git;
  const { checkout, staged, stagedElsewhere } = state;
  const { message } = useCommitDraft(checkout);
  const { model } = useTarget(project).choices;
  const field = useRef<HTMLTextAreaElement>(null);
  const isBusy = useIsBusy(git);
  const proposing = useAction();
  const [withoutModel, setWithoutModel] = useState<string | null>(null);
  const all = stageable(uncommitted);
  const files = staged > 0 ? staged : all.length;
  const canCommit = files > 0 && message.trim() !== "" && state.conflicts === 0 && !isBusy;

  function propose() {
    proposing.run(async () => {
      const proposal = await request("git.propose", { place, model });
      setWithoutModel(proposal.withoutModel);
      updateCommitDraft(checkout, (draft) => withProposal(draft, proposal.message));
    });
  }

  async function commit() {
    // Left staged after a failure, the files would next be committed without their fix.
    const stagingAll = {
      prepare: () => request("git.stage", { place, paths: all }),
      rollBack: () => request("git.unstage", { place, paths: all }),
    };
    if (!(await runTask(git, { type: "commit", message }, staged > 0 ? {} : stagingAll))) return;
    setWithoutModel(null);
    // The user may have begun the next message meanwhile.
    updateCommitDraft(checkout, (draft) => (draft.message === message ? { message: "" } : draft));
  }

  function commitOnShortcut(event: KeyboardEvent) {
    if (!isShortcut(event.nativeEvent, "Mod+Enter")) return;
    event.preventDefault();
    if (canCommit) void commit();
  }

  useOnIntent("commit", () => {
    field.current?.focus();
    if (message === "" && files > 0) propose();
  });

  if (files === 0 && message === "") return null;
  const notes = [
    proposing.failure?.message,
    withoutModel && `Proposed from the files' names. ${withoutModel}`,
    stagedElsewhere > 0 &&
      `The commit also takes ${count(stagedElsewhere, "staged file")} outside this project.`,
    state.branch === null &&
      "No branch is checked out. Make one first, or this commit is easy to lose.",
    state.card && "The card is merged as one commit, so this one is only a step on its way.",
  ].filter((note) => typeof note === "string");

  return (
    <div className="stack commit-box">
      <textarea
        ref={field}
        className="input"
        rows={Math.min(Math.max(message.split("\n").length, 2), 6)}
        aria-label="Describe the commit"
        placeholder="Describe the commit"
        value={message}
        onChange={({ target }) =>
          updateCommitDraft(checkout, (draft) => ({ ...draft, message: target.value }))
        }
        onKeyDown={commitOnShortcut}
      />
      <OtherMessage checkout={checkout} />
      <ChangedSinceStaging git={git} paths={changedSinceStaging(uncommitted)} />
      {notes.map((note) => (
        <p key={note} className="muted small">
          {note}
        </p>
      ))}
      <div className="row">
        <Button
          small
          variant="quiet"
          icon={Sparkles}
          busy={proposing.busy}
          disabled={files === 0}
          onClick={propose}
        >
          Propose a message
        </Button>
        <span className="grow" />
        <Button
          small
          variant="primary"
          icon={GitCommitHorizontal}
          disabled={!canCommit}
          onClick={() => void commit()}
        >
          {staged > 0 ? `Commit ${count(staged, "staged file")}` : `Commit ${count(files, "file")}`}
        </Button>
      </div>
    </div>
  );
}
