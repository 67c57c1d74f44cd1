import { FileDiff as FileDiffIcon, GitBranch } from "lucide-react";
import { useEffect } from "react";
import type { ChangedFile, ChangeScope, Project } from "../api/protocol";
import { EmptyState } from "../components";
import { CommitBox } from "../git/CommitBox";
import "../git/git.css";
import { GitBar } from "../git/GitBar";
import { OperationNotice } from "../git/OperationNotice";
import {
  forgetIntent,
  REFRESH_MS,
  showScope,
  useDiskVersion,
  useIntent,
  useView,
} from "../git/store";
import { TaskStatus } from "../git/TaskStatus";
import { usePolled } from "../lib/usePolled";
import { BranchHeader } from "./BranchHeader";
import { Comparing } from "./Comparing";
import { DisplacedBar } from "./Displaced";
import { FileList } from "./FileList";
import { SendComments } from "./SendComments";
import type { Review, useChanges } from "./store";
import { LastRevert, RevertsMenu } from "./UndoRevert";

const NO_FILES: ChangedFile[] = [];

const SCOPES: Record<ChangeScope, { name: string; empty: string }> = {
  turn: { name: "This turn", empty: "What the agent changes for your last prompt appears here." },
  chat: {
    name: "This chat",
    empty:
      "What the agent and its commands change in this chat appears here, to review, comment on or revert.",
  },
  uncommitted: { name: "Uncommitted", empty: "All that is in this project is committed." },
  branch: { name: "Branch", empty: "This branch has the same files as its base." },
};

function isOfGit(scope: ChangeScope): boolean {
  return scope === "uncommitted" || scope === "branch";
}

function ScopeBar({ review, scope }: { review: Review; scope: ChangeScope }) {
  return (
    <div className="panel-bar row scope-bar">
      <div className="row grow scopes" role="group" aria-label="Scope">
        {(Object.keys(SCOPES) as ChangeScope[]).map((each) => (
          <button
            key={each}
            type="button"
            aria-pressed={each === scope}
            disabled={!isOfGit(each) && !review.place.session && review.git !== undefined}
            onClick={() => showScope(each)}
          >
            {SCOPES[each].name}
          </button>
        ))}
      </div>
      <RevertsMenu review={review} />
    </div>
  );
}

interface ChangesPanelProps {
  project: Project;
  /** The chat's own changes, which the tab counts too. */
  changes: ReturnType<typeof useChanges>;
}

interface ScopeViewProps extends ChangesPanelProps {
  review: Review;
  scope: ChangeScope;
}

function ScopeView({ project, changes, review, scope }: ScopeViewProps) {
  const { place, git, owner } = review;
  const params = scope === "chat" ? undefined : { place, scope };
  const own = usePolled("git.files", params, useDiskVersion(), REFRESH_MS);
  const { reply, failure, loading, reload } = scope === "chat" ? changes : own;
  const files = reply ?? NO_FILES;
  const isListed = !failure && (!loading || reply !== undefined);

  return (
    <>
      {git && scope === "branch" && <BranchHeader project={project} git={git} />}
      {!isListed && <Comparing failure={failure} onRetry={reload} />}
      {files.length > 0 && <FileList review={review} files={files} />}
      {isListed && files.length === 0 && (
        <EmptyState icon={FileDiffIcon} title="No changes">
          {SCOPES[scope].empty}
        </EmptyState>
      )}
      <div className="changes-footer stack">
        <LastRevert review={review} />
        {isListed && <SendComments project={project} owner={owner} files={files} />}
        {git && <TaskStatus project={project} git={git} />}
        {git && <OperationNotice project={project} git={git} />}
        {git && scope === "uncommitted" && isListed && !git.state.operation && (
          <CommitBox project={project} git={git} uncommitted={files} />
        )}
      </div>
    </>
  );
}

/** Give it the project and the chat as its key, so that it never shows another's files. */
export function ChangesPanel({ project, changes }: ChangesPanelProps) {
  const { session } = changes;
  const base = useView(({ bases }) => bases[project.path]);
  const chosen = useView(({ scope }) => scope);
  const place = { project: project.path, session, base };
  const {
    reply: state,
    failure,
    reload,
  } = usePolled("git.state", { place }, useDiskVersion(), REFRESH_MS);
  const git = state ? { place, state } : undefined;
  const owner = session ?? project.path;
  const review = { place, git, owner, workspace: state?.checkout ?? owner };
  const scope = git && !session && !isOfGit(chosen) ? "uncommitted" : chosen;

  // A push that could not start must not start by itself later.
  const isUnanswerable = useIntent(({ intent }) => intent) && (state === null || failure);
  useEffect(() => {
    if (!isUnanswerable) return;
    forgetIntent();
    showScope("uncommitted");
  }, [isUnanswerable]);
  useEffect(() => forgetIntent, []);

  return (
    <>
      <ScopeBar review={review} scope={scope} />
      {session && !isOfGit(scope) && <DisplacedBar project={project.path} session={session} />}
      {(git || !isOfGit(scope)) && (
        <ScopeView key={scope} {...{ project, changes, review, scope }} />
      )}
      {isOfGit(scope) && state === undefined && <Comparing failure={failure} onRetry={reload} />}
      {isOfGit(scope) && state === null && (
        <EmptyState icon={GitBranch} title="No git repository">
          Run <code>git init</code> in the terminal to commit from here.
        </EmptyState>
      )}
      {git && <GitBar git={git} hasCommitBox={scope === "uncommitted"} />}
    </>
  );
}
