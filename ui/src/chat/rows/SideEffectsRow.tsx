import { Wrench } from "lucide-react";
import type { Project } from "../../api/protocol";
import { Button } from "../../components";
import { focusComposer, restoreDraft } from "../../drafts/store";
import { SideEffects } from "../../proofs/side-effects/SideEffects";
import { useChat } from "../../transcript/store";
import { useDraftKey } from "../../transcript/target";
import type { Entry } from "../../transcript/transcript";

const PROMPT = "Take back what else changed, and keep what I asked for.";

interface SideEffectsRowProps {
  project: Project;
  row: Extract<Entry, { type: "side_effects" }>;
}

/** The button only drafts a prompt, since some of the findings may be welcome. */
export function SideEffectsRow({ project, row: { found, turn } }: SideEffectsRowProps) {
  const draftKey = useDraftKey(project);
  const canAsk = useChat((chat) => !chat.readOnly && chat.transcript.turn?.seq === turn);
  const ask = () => {
    restoreDraft(draftKey, { text: PROMPT, attachments: [] });
    focusComposer();
  };
  const action = canAsk && (
    <Button small icon={Wrench} onClick={ask}>
      Ask for a fix
    </Button>
  );
  return <SideEffects found={found} action={action} />;
}
