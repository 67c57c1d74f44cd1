import { Button, reportError } from "../../components";
import { useAction } from "../../lib/useAction";
import { editQueued, withdrawQueued } from "../../transcript/actions";
import { useChat } from "../../transcript/store";
import type { QueuedPrompt } from "../../transcript/transcript";
import { PromptRow } from "./PromptRow";

interface QueuedRowProps {
  project: string;
  session: string;
  queued: QueuedPrompt;
}

/** A prompt that the agent has not read yet, and that can still be taken back. */
export function QueuedRow({ project, session, queued }: QueuedRowProps) {
  const running = useChat(({ transcript }) => transcript.running);
  const readOnly = useChat((chat) => chat.readOnly);
  const { run, busy } = useAction();
  const action = (label: string, act: typeof editQueued) => (
    <Button
      small
      variant="quiet"
      disabled={busy}
      onClick={() => run(() => act(session, queued).catch(reportError))}
    >
      {label}
    </Button>
  );
  const pending = (
    <div className="row wrap">
      <span className="muted small grow">
        {running ? "Queued for the agent’s next step" : "Sent with your next message"}
      </span>
      {!readOnly && action("Edit", editQueued)}
      {action("Withdraw", withdrawQueued)}
    </div>
  );
  return <PromptRow project={project} prompt={queued.prompt} pending={pending} />;
}
