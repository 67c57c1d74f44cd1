import { RotateCw, Undo2 } from "lucide-react";
import { request } from "../../api/client";
import type { Outcome, Project } from "../../api/protocol";
import { Button, reportError } from "../../components";
import { restoreDraft } from "../../drafts/store";
import { duration } from "../../lib/time";
import { useAction } from "../../lib/useAction";
import { count } from "../../lib/words";
import { newChat } from "../../sessions/store";
import { showTab } from "../../shell/layout";
import { ProblemNotice } from "../../shell/ProblemNotice";
import { useChat } from "../../transcript/store";
import { sendPrompt, useTarget, type Target } from "../../transcript/target";
import type { Entry, Turn } from "../../transcript/transcript";
import { describeSpent } from "../../transcript/usage";
import { UndoExclusions } from "./UndoExclusions";
import { UndoMenu } from "./UndoMenu";

const ENDINGS: Record<Outcome["type"], string> = {
  done: "Done in",
  stopped: "Stopped after",
  failed: "Failed after",
  interrupted: "Interrupted when Porthole closed",
};

/** Sends the prompt again in its old place, or has the agent continue from the work that it did. */
async function retry(target: Target, session: string, turn: Turn): Promise<void> {
  if (!turn.untouched) {
    await sendPrompt(target, { text: "Continue from where you stopped.", attachments: [] });
    return;
  }
  await request("changes.undo", { session, turn: turn.seq, scope: "conversation" });
  try {
    await sendPrompt(target, turn.prompt);
  } catch (error) {
    restoreDraft(target.draftKey, turn.prompt);
    throw error;
  }
}

function RetryButton({ project, turn }: { project: Project; turn: Turn }) {
  const target = useTarget(project);
  const { run, busy } = useAction();
  const { session } = target;
  if (!session) return null;
  return (
    <Button
      small
      icon={RotateCw}
      busy={busy}
      onClick={() => run(() => retry(target, session, turn).catch(reportError))}
    >
      {turn.untouched ? "Try again" : "Continue"}
    </Button>
  );
}

interface EndRowProps {
  project: Project;
  row: Extract<Entry, { type: "end" }>;
}

export function EndRow({ project, row: { turn, outcome, endedAt } }: EndRowProps) {
  const readOnly = useChat((chat) => chat.readOnly);
  const isNewest = useChat(({ transcript }) => transcript.turn?.seq === turn.seq) && !readOnly;
  const changed = turn.filesUndone ? 0 : turn.changedFiles.size;
  const took = outcome.type === "interrupted" ? "" : duration(endedAt - turn.startedAt);
  const wasCutOff = outcome.type === "stopped" || outcome.type === "interrupted";
  const isFull = outcome.type === "failed" && outcome.failure.code === "context_overflow";
  const nextStep = isFull ? (
    <Button small onClick={() => newChat(project.path)}>
      New chat
    </Button>
  ) : (
    <RetryButton project={project} turn={turn} />
  );

  return (
    <div className="stack">
      {outcome.type === "failed" && (
        <ProblemNotice problem={outcome.failure} actions={isNewest && nextStep} />
      )}
      <UndoExclusions project={project.path} turn={turn} />
      <div className="turn-end row">
        <span className="grow truncate" title={describeSpent(turn.spent)}>
          {[`${ENDINGS[outcome.type]} ${took}`, describeSpent(turn.spent)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {wasCutOff && isNewest && nextStep}
        {changed > 0 && !readOnly && (
          <>
            <Button small variant="quiet" onClick={() => showTab("changes")}>
              Review {count(changed, "file")}
            </Button>
            <UndoMenu
              turn={turn}
              trigger={
                <Button small variant="quiet" icon={Undo2}>
                  Undo
                </Button>
              }
            />
          </>
        )}
      </div>
    </div>
  );
}
