import type { MouseEvent } from "react";
import type { Answer, Approval, Card, InboxItem } from "../../api/protocol";
import { answerAsk, summarise } from "../../asks/answer";
import { Button, reportError } from "../../components";
import { useInbox } from "../../inbox/store";
import { useAction } from "../../lib/useAction";
import { showOverlay } from "../../shell/overlay";
import { openCard } from "../view";

const LONGEST_ON_A_CARD = 160;

/** Only what a card can show whole is allowed from there. A diff needs the card to be opened. */
function wholeText({ preview, label }: Approval): string | undefined {
  if (preview && preview.type !== "terminal") return undefined;
  const text = preview?.command ?? label.subject;
  return text.length <= LONGEST_ON_A_CARD ? text : undefined;
}

export function useAskOf(card: Card): InboxItem | undefined {
  const isCards = (item: InboxItem) =>
    item.session ? item.session === card.run.session : item.card === card.id;
  return useInbox(({ items }) => items.find(isCards));
}

export function TileAsk({ card, item }: { card: Card; item: InboxItem }) {
  const { run, busy } = useAction();
  const approval = item.ask.type === "approval" ? item.ask.approval : undefined;
  const text = approval && wholeText(approval);
  if (!approval || !text) {
    const open = () => (item.session ? openCard(card, "chat") : showOverlay({ type: "inbox" }));
    return (
      <>
        <p className="tile-note small">{summarise(item.ask)}</p>
        <Button small variant="primary" onClick={open}>
          Answer…
        </Button>
      </>
    );
  }

  const answer = (given: Answer) => (event: MouseEvent) => {
    // The next approval may appear under the pointer, between the halves of a double click.
    if (event.detail <= 1) run(() => answerAsk(item, given).catch(reportError));
  };
  return (
    <>
      {!approval.confinement && <p className="small">{approval.question}</p>}
      <code className="tile-command" title={approval.reason}>
        {text}
      </code>
      {approval.confinement === "unsandboxed" && <p className="small bad">With no sandbox</p>}
      {approval.confinement === "sandboxed_with_network" && (
        <p className="small muted">With the network</p>
      )}
      <div className="row wrap">
        <Button variant="primary" disabled={busy} onClick={answer({ type: "allow" })}>
          Allow
        </Button>
        {approval.always.some(({ key }) => key === "network") && (
          <Button disabled={busy} onClick={answer({ type: "always" })}>
            Always
          </Button>
        )}
        <Button disabled={busy} onClick={answer({ type: "refuse", reason: null })}>
          Refuse
        </Button>
      </div>
    </>
  );
}
