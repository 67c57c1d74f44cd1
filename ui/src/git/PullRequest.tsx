import { GitPullRequest, RefreshCw } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { Project, PullRequestStatus } from "../api/protocol";
import { Badge, Button, Confirm, IconButton, Loading, Notice, RetryButton } from "../components";
import { usePolled } from "../lib/usePolled";
import { count } from "../lib/words";
import { PullRequestDialog } from "./PullRequestDialog";
import { CheckRow, CommentRow, LinkButton } from "./PullRequestRows";
import type { Git } from "./store";
import { useIsBusy } from "./tasks";
import { useOnIntent } from "./useOnIntent";

const GITHUB_REFRESH_MS = 30_000;
const FIRST_COMMENTS = 5;

interface Props {
  project: Project;
  git: Git;
}

interface StatusProps extends Props {
  status: PullRequestStatus;
  onRefresh: () => void;
}

function Status({ project, git, status, onRefresh }: StatusProps) {
  const { number, title, url, state, head, checks, comments } = status;
  const [isWhole, setIsWhole] = useState(false);
  const unsettled = checks.filter(({ state }) => state === "failed" || state === "pending");
  const [shownChecks, shownComments] = isWhole
    ? [checks, comments]
    : [unsettled, comments.slice(0, FIRST_COMMENTS)];
  const hasMore = shownChecks.length < checks.length || shownComments.length < comments.length;
  const passed = checks.filter(({ state }) => state === "passed").length;

  return (
    <section className="card stack pull-request" aria-label="Pull request">
      <div className="row">
        <GitPullRequest size={14} />
        <strong className="grow truncate" title={title}>
          #{number} {title}
        </strong>
        <Badge>{state}</Badge>
        <IconButton small icon={RefreshCw} label="Ask GitHub again" onClick={onRefresh} />
        <LinkButton url={url} label="Open the pull request on GitHub" />
      </div>
      <p className="muted small">
        {checks.length > 0 ? `${passed} of ${count(checks.length, "check")} passed` : "No checks"}
        {head !== git.state.head &&
          ` on ${head.slice(0, 7)}, which is not the commit that you have here`}
        .
      </p>
      {shownChecks.length + shownComments.length > 0 && (
        <ul className="stack">
          {shownChecks.map((check) => (
            <CheckRow
              key={`${head} ${check.name} ${check.url}`}
              project={project}
              place={git.place}
              check={check}
            />
          ))}
          {shownComments.map((comment, index) => (
            <CommentRow key={`${index} ${comment.body}`} project={project} comment={comment} />
          ))}
        </ul>
      )}
      {hasMore && (
        <Button small variant="quiet" onClick={() => setIsWhole(true)}>
          Show all checks and comments
        </Button>
      )}
    </section>
  );
}

/** The pull request of the branch or the card, or the way to open one. */
export function PullRequest({ project, git }: Props) {
  const { place, state } = git;
  const { card, branch } = state;
  const isBusy = useIsBusy(git);
  const canHaveOne = card !== null || (state.hasRemote && branch !== null);
  const version = `${state.head} ${isBusy}`;
  const { reply, failure, loading, reload } = usePolled(
    "git.pullRequest",
    canHaveOne ? { place } : undefined,
    version,
    GITHUB_REFRESH_MS,
  );
  const [opening, setOpening] = useState(false);
  const close = () => setOpening(false);
  const isOpen = reply && reply.state !== "merged" && reply.state !== "closed";
  useOnIntent("pull_request", () => setOpening(canHaveOne && !isOpen && !failure), !loading);

  if (!canHaveOne) {
    return (
      <p className="muted small">
        {state.hasRemote
          ? "A pull request needs a branch. Make one below."
          : "A pull request needs a remote. Add one in the terminal, with git remote add."}
      </p>
    );
  }
  return (
    <div className="stack">
      {failure && <Notice actions={<RetryButton onClick={reload} />}>{failure.message}</Notice>}
      {reply === undefined && !failure && <Loading>Looking for a pull request…</Loading>}
      {reply && <Status project={project} git={git} status={reply} onRefresh={reload} />}
      {reply !== undefined && (!isOpen || card) && (
        <div className="row">
          <Button small icon={GitPullRequest} disabled={isBusy} onClick={() => setOpening(true)}>
            {isOpen ? "Update the pull request…" : "Open a pull request…"}
          </Button>
        </div>
      )}
      {opening && !card && <PullRequestDialog git={git} onClose={close} />}
      {opening && card && (
        <Confirm
          title="Push the card for a pull request?"
          verb="Push"
          action={() => request("card.pullRequest", { card }).then(reload)}
          onClose={close}
        >
          The card’s work becomes one commit, through your hooks, and is pushed. A new pull request
          carries its title, its description and its evidence.
        </Confirm>
      )}
    </div>
  );
}
