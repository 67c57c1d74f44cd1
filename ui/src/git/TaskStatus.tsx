import { Check } from "lucide-react";
import { request } from "../api/client";
import type { GitOutcome, GitTask, Project } from "../api/protocol";
import { Button, Confirm, Notice, reportError, Spinner, Terminal } from "../components";
import { usePolled } from "../lib/usePolled";
import { quoting, SendToAgent } from "./SendToAgent";
import type { Git } from "./store";
import { dismissOutcome, runTask, useAttempt, useIsBusy } from "./tasks";

const PROGRESS_MS = 400;
/** Another window, or this one before a reload, may have started a task. */
const IDLE_MS = 3000;

interface Props {
  project: Project;
  git: Git;
}

interface RefusedProps extends Props {
  task: GitTask;
  outcome: Extract<GitOutcome, { type: "refused" }>;
}

function Refused({ project, git, task, outcome }: RefusedProps) {
  const { reason, message, output } = outcome;
  const dismiss = () => dismissOutcome(git);
  if (reason === "turn_running") {
    const goOn = () => {
      void runTask(git, task, { confirmed: true });
      // The dialog goes with the outcome that it is about.
      return new Promise(() => {});
    };
    return (
      <Confirm title="Change the files now?" verb="Go on" action={goOn} onClose={dismiss}>
        {message}. It may then edit the wrong version of a file.
      </Confirm>
    );
  }

  const fix = `${message}. Fix what it reports, without changing or skipping the hook.`;
  const actions = {
    hook: (
      <SendToAgent
        project={project}
        subject="the hook's output"
        prompt={() => quoting(fix, "the hook's output", output)}
      />
    ),
    behind: (
      <Button small onClick={() => void runTask(git, { type: "pull" })}>
        Pull them
      </Button>
    ),
    other: undefined,
  };
  return (
    <>
      <Notice tone="bad" actions={actions[reason]} onDismiss={dismiss}>
        {`${message}.`}
      </Notice>
      {output && <Terminal label="Output" output={output} />}
    </>
  );
}

/** The progress of the checkout's task, and then what came of it. */
export function TaskStatus({ project, git }: Props) {
  const { place } = git;
  const attempt = useAttempt(git);
  const isBusy = useIsBusy(git);
  const pause = isBusy ? PROGRESS_MS : IDLE_MS;
  const { reply, loading } = usePolled("git.progress", { place }, String(isBusy), pause);
  const progress = attempt?.outcome && loading ? undefined : reply;

  if (isBusy || progress) {
    const stop = () => void request("git.stop", { place }).catch(reportError);
    return (
      <>
        <div className="row">
          <Spinner />
          <span role="status" className="grow truncate small">
            {progress?.step || "Starting"}…
          </span>
          <Button small aria-label="Stop git" onClick={stop}>
            Stop
          </Button>
        </div>
        {progress?.output && <Terminal label="Output" output={progress.output} />}
      </>
    );
  }
  if (!attempt?.outcome) return null;
  const { task, outcome } = attempt;
  if (outcome.type === "refused") return <Refused {...{ project, git, task, outcome }} />;
  return (
    <Notice
      icon={outcome.type === "done" ? Check : undefined}
      onDismiss={() => dismissOutcome(git)}
    >
      {outcome.type === "done" ? outcome.summary : "Stopped."}
    </Notice>
  );
}
