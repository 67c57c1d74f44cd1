import { useState } from "react";
import type { Project } from "../api/protocol";
import { Button } from "../components";
import { BranchDialog } from "../git/BranchDialog";
import { PullRequest } from "../git/PullRequest";
import { chooseBase, type Git } from "../git/store";

/** What the branch is compared with, and its pull request. */
export function BranchHeader({ project, git }: { project: Project; git: Git }) {
  const { place, state } = git;
  const [choosing, setChoosing] = useState(false);
  return (
    <div className="branch-header stack">
      <div className="row">
        <span className="muted small grow truncate">
          {state.base ? (
            <>
              Compared with <code>{state.base}</code>
            </>
          ) : (
            "No base yet"
          )}
        </span>
        {place.base && (
          <Button small variant="quiet" onClick={() => chooseBase(project.path, undefined)}>
            Use the default
          </Button>
        )}
        {!state.card && (
          <Button small variant="quiet" onClick={() => setChoosing(true)}>
            Choose a base…
          </Button>
        )}
      </div>
      <PullRequest key={state.branch} project={project} git={git} />
      {choosing && (
        <BranchDialog
          title="Compare with"
          place={place}
          current={state.branch}
          onChoose={({ name }) => chooseBase(project.path, name)}
          onClose={() => setChoosing(false)}
        />
      )}
    </div>
  );
}
