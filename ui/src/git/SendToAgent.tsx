import { Check, SendHorizontal } from "lucide-react";
import { useState } from "react";
import type { Project, Prompt } from "../api/protocol";
import { Button, reportError } from "../components";
import { showChat } from "../shell/layout";
import { sendPrompt, useTarget } from "../transcript/target";

/** The user's request, with what someone else wrote as an attachment, which is never a command. */
export function quoting(request: string, source: string, text: string): Prompt {
  return { text: request, attachments: [{ type: "quote", source, text }] };
}

interface SendToAgentProps {
  project: Project;
  /** What is sent, for the button's accessible name. */
  subject: string;
  prompt: () => Prompt | Promise<Prompt>;
}

export function SendToAgent({ project, subject, prompt }: SendToAgentProps) {
  const target = useTarget(project);
  const [stage, setStage] = useState<"unsent" | "sending" | "sent">("unsent");
  const words = stage === "sent" ? "Sent" : "Send to agent";

  async function send() {
    setStage("sending");
    try {
      await sendPrompt(target, await prompt());
      setStage("sent");
      showChat();
    } catch (error) {
      setStage("unsent");
      reportError(error);
    }
  }

  return (
    <Button
      small
      icon={stage === "sent" ? Check : SendHorizontal}
      aria-label={`${words}: ${subject}`}
      busy={stage === "sending"}
      disabled={stage === "sent"}
      onClick={() => void send()}
    >
      {words}
    </Button>
  );
}
