import { GitMerge } from "lucide-react";
import { useState } from "react";
import type { Project } from "../api/protocol";
import { Button, Confirm, Notice } from "../components";
import { count } from "../lib/words";
import { SendToAgent } from "./SendToAgent";
import { showScope, useView, type Git } from "./store";
import { runTask, useIsBusy } from "./tasks";

const RESOLVE =
  "Resolve the git conflicts in the unmerged files, keeping what both sides meant. " +
  "Only edit the files: I will look them over and go on myself.";

/** A merge or a rebase that has stopped in the middle. */
export function OperationNotice({ project, git }: { project: Project; git: Git }) {
  const { operation, conflicts } = git.state;
  const isBusy = useIsBusy(git);
  const areConflictsShown = useView(({ scope }) => scope === "uncommitted");
  const [aborting, setAborting] = useState(false);
  if (!operation) return null;
  const name = operation === "am" ? "series of patches" : operation;

  const actions = (
    <>
      {conflicts > 0 && !areConflictsShown && (
        <Button small onClick={() => showScope("uncommitted")}>
          Show the conflicts
        </Button>
      )}
      {conflicts > 0 ? (
        <SendToAgent
          project={project}
          subject="the conflicts"
          prompt={() => ({ text: RESOLVE, attachments: [] })}
        />
      ) : (
        <Button
          small
          variant="primary"
          disabled={isBusy}
          onClick={() => void runTask(git, { type: "continue" })}
        >
          Continue
        </Button>
      )}
      <Button small variant="quiet" disabled={isBusy} onClick={() => setAborting(true)}>
        Abort…
      </Button>
    </>
  );
  return (
    <>
      <Notice tone="waiting" icon={GitMerge} title={`A ${name} is in progress`} actions={actions}>
        {conflicts > 0
          ? `Edit the ${count(conflicts, "file")} in conflict, and mark each as resolved.`
          : "No conflict is left."}
      </Notice>
      {aborting && (
        <Confirm
          title={`Abort the ${name}?`}
          verb="Abort"
          action={() => Promise.resolve(void runTask(git, { type: "abort" }))}
          onClose={() => setAborting(false)}
        >
          The branch returns to where it was. What you have resolved so far is lost.
        </Confirm>
      )}
    </>
  );
}
