import { SquareTerminal } from "lucide-react";
import type { Ask } from "../api/protocol";
import { Badge, Button } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { AskFrame, type Answering } from "./AskFrame";
import { Refusal } from "./Refusal";

interface TerminalAskProps extends Answering {
  ask: Extract<Ask, { type: "terminal" }>;
  onRun: () => void;
}

export function TerminalAsk({ ask, answer, busy, unsent, setUnsent, onRun }: TerminalAskProps) {
  const badge = <Badge tone="bad">no sandbox</Badge>;
  return (
    <AskFrame icon={SquareTerminal} title="Run this in your terminal?" badge={badge}>
      {ask.reason && <p>{ask.reason}</p>}
      <pre className="ask-command mono">{ask.command}</pre>
      <p className="small muted">
        It runs as you
        {ask.folder && (
          <>
            , in <code>{ask.folder}</code>
          </>
        )}
        . The agent gets its output and exit code, and cannot type in it.
      </p>
      {unsent.reason !== undefined ? (
        <Refusal
          busy={busy}
          onRefuse={(reason) => answer({ type: "refuse", reason })}
          reason={unsent.reason}
          onChange={(reason) => setUnsent({ reason })}
        />
      ) : (
        <div className="row wrap" onClickCapture={ignoreSecondClick}>
          <Button variant="primary" disabled={busy} onClick={onRun}>
            Run it
          </Button>
          <Button disabled={busy} onClick={() => setUnsent({ reason: "" })}>
            Refuse, and say why
          </Button>
        </div>
      )}
    </AskFrame>
  );
}
