import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Prompt } from "../../api/protocol";
import { IconButton } from "../../components";
import { AttachmentChips } from "../../composer/Attachments";
import type { Turn } from "../../transcript/transcript";
import { UndoMenu } from "./UndoMenu";

interface PromptRowProps {
  project: string;
  prompt: Prompt;
  /** The turn that this prompt began. */
  turn?: Turn;
  /** What stands under a prompt that is still queued. */
  pending?: ReactNode;
}

export function PromptRow({ project, prompt, turn, pending }: PromptRowProps) {
  return (
    <div className="prompt-row">
      {turn && (
        <UndoMenu turn={turn} trigger={<IconButton small icon={Undo2} label="Undo from here" />} />
      )}
      <div className="prompt stack" data-pending={pending ? true : undefined}>
        <span className="visually-hidden">You said:</span>
        {prompt.attachments.length > 0 && (
          <div className="attachments">
            <AttachmentChips attachments={prompt.attachments} project={project} />
          </div>
        )}
        {prompt.text && <p className="prompt-text">{prompt.text}</p>}
        {pending}
      </div>
    </div>
  );
}
