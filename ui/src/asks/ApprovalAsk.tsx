import { ShieldQuestion } from "lucide-react";
import type { Approval, Confinement } from "../api/protocol";
import { Badge, Button, CodeView, Message, type BadgeTone } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { showShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import { AskFrame, type Answering } from "./AskFrame";
import { Refusal } from "./Refusal";
import { ViewDetail } from "./ViewDetail";

const DIFF_LINES = 200;
const COMMAND_KEYS = ["bash", "sandboxed_bash"];

const CONFINEMENTS: Record<Confinement, { tone: BadgeTone; text: string }> = {
  sandboxed: { tone: "good", text: "sandboxed" },
  sandboxed_with_network: { tone: "plain", text: "sandboxed, with network" },
  unsandboxed: { tone: "bad", text: "no sandbox" },
};

/** An approval of a project's services and their setup is always remembered. */
function isAlwaysKept(always: Approval["always"]): boolean {
  return always.length > 0 && always.every(({ key }) => key === "dev" || key === "setup");
}

function WhatAlwaysSaves({ always }: Pick<Approval, "always">) {
  if (always.length === 0) return "This is asked each time.";
  if (isAlwaysKept(always)) return "You are asked again only if a command changes.";
  return (
    <>
      “Always” saves{" "}
      {always.map(({ key, pattern }, index) => (
        <span key={index}>
          {index > 0 && ", "}
          <code>{COMMAND_KEYS.includes(key) ? pattern : `${key}: ${pattern}`}</code>
        </span>
      ))}{" "}
      for this project.
    </>
  );
}

interface ApprovalAskProps extends Answering {
  approval: Approval;
  hasKey?: boolean;
}

export function ApprovalAsk(props: ApprovalAskProps) {
  const { approval, hasKey, answer, busy, unsent, setUnsent } = props;
  const { question, label, preview, reason, always, confinement } = approval;
  const isKept = isAlwaysKept(always);
  const confined = confinement && CONFINEMENTS[confinement];
  const badge = confined && <Badge tone={confined.tone}>{confined.text}</Badge>;

  return (
    <AskFrame icon={ShieldQuestion} title={question} badge={badge}>
      {preview ? (
        <ViewDetail view={preview} diffLines={DIFF_LINES} />
      ) : (
        <CodeView wrap code={label.subject || label.doing} />
      )}
      <p className="ask-why muted small">
        <Message>{reason}</Message> <WhatAlwaysSaves always={always} />
      </p>
      {unsent.reason !== undefined ? (
        <Refusal
          onRefuse={(reason) => answer({ type: "refuse", reason })}
          busy={busy}
          reason={unsent.reason}
          onChange={(reason) => setUnsent({ reason })}
        />
      ) : (
        <div className="row wrap" onClickCapture={ignoreSecondClick}>
          <Button variant="primary" disabled={busy} onClick={() => answer({ type: "allow" })}>
            {isKept ? "Allow for this project" : "Allow once"}{" "}
            {hasKey && <kbd aria-hidden>{showShortcut(SHORTCUTS.allow)}</kbd>}
          </Button>
          {always.length > 0 && !isKept && (
            <Button disabled={busy} onClick={() => answer({ type: "always" })}>
              Always
            </Button>
          )}
          <Button disabled={busy} onClick={() => setUnsent({ reason: "" })}>
            Refuse, and say why
          </Button>
        </div>
      )}
    </AskFrame>
  );
}
