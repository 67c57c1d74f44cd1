import { ArrowDown, ArrowUp, Ellipsis, GitBranch, GitCommitHorizontal } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton, Menu, MenuItem } from "../components";
import { refreshProject } from "../projects/store";
import { BranchDialog, type BranchChoice } from "./BranchDialog";
import { ask, type Git } from "./store";
import { runTask, useIsBusy } from "./tasks";
import { useOnIntent } from "./useOnIntent";

/** The branch, and the next step that it is ready for. */
export function GitBar({ git, hasCommitBox }: { git: Git; hasCommitBox: boolean }) {
  const { place, state } = git;
  const { branch, head, upstream, ahead, behind, hasRemote, card, operation } = state;
  const isBusy = useIsBusy(git);
  const [choosing, setChoosing] = useState(false);
  const run = (type: "push" | "pull" | "fetch") => () => void runTask(git, { type });
  const name = branch ?? `Detached at ${head?.slice(0, 7)}`;
  const canSync = hasRemote && branch !== null && head !== null && !card && !operation;

  function choose({ name, isRemote, isNew }: BranchChoice) {
    void runTask(
      git,
      isNew ? { type: "create_branch", name } : { type: "switch", branch: name, isRemote },
    );
  }

  // The chat's header names the branch too.
  useEffect(() => void refreshProject(), [branch]);
  useOnIntent("branch", () => setChoosing(true));
  useOnIntent("push", run("push"));
  useOnIntent("pull", run("pull"));
  useOnIntent("fetch", run("fetch"));

  return (
    <div className="git-bar row">
      <Button
        small
        variant="quiet"
        className="git-branch"
        icon={GitBranch}
        aria-label={`Branch: ${name}`}
        title={state.isWorktree ? "A worktree stays on its branch" : "Switch or make a branch"}
        disabled={isBusy || state.isWorktree}
        onClick={() => setChoosing(true)}
      >
        <span className="truncate">{name}</span>
      </Button>
      <span className="grow" />
      {!hasCommitBox && !operation && state.staged + state.unstaged > 0 && (
        <Button small icon={GitCommitHorizontal} onClick={() => ask("commit")}>
          Commit…
        </Button>
      )}
      {canSync && behind > 0 && (
        <Button small icon={ArrowDown} disabled={isBusy} onClick={run("pull")}>
          Pull {behind}
        </Button>
      )}
      {canSync && (ahead > 0 || !upstream) && (
        <Button small icon={ArrowUp} disabled={isBusy} onClick={run("push")}>
          Push{ahead > 0 && ` ${ahead}`}
        </Button>
      )}
      <Menu
        side="top"
        align="end"
        trigger={<IconButton small icon={Ellipsis} label="More of git" />}
      >
        <MenuItem disabled={isBusy} onSelect={run("fetch")}>
          Fetch
        </MenuItem>
        <MenuItem disabled={isBusy || state.isWorktree} onSelect={run("pull")}>
          Pull
        </MenuItem>
        <MenuItem disabled={isBusy || card !== null} onSelect={run("push")}>
          Push
        </MenuItem>
        <MenuItem onSelect={() => ask("pull_request")}>Pull request</MenuItem>
      </Menu>
      {choosing && (
        <BranchDialog
          title="Switch or make a branch"
          place={place}
          current={branch}
          isForSwitching
          onChoose={choose}
          onClose={() => setChoosing(false)}
        />
      )}
    </div>
  );
}
