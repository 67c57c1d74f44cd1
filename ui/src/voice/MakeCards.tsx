import { SquareKanban } from "lucide-react";
import { request } from "../api/client";
import type { Attachment } from "../api/protocol";
import { Button, report, reportError } from "../components";
import { getDraft, updateDraft, useDraft, type Draft } from "../drafts/store";
import { useAction } from "../lib/useAction";
import { count } from "../lib/words";
import type { Target } from "../transcript/target";
import { markerOf, requestsIn, type Request } from "./interleave";
import { useVoice } from "./store";

function picksOf({ attachments }: Draft) {
  return attachments.flatMap((attachment) => (attachment.type === "pick" ? attachment.pick : []));
}

/** Each card leaves the draft as it is made, so a failure neither loses nor doubles one. */
async function makeCards({ project, draftKey }: Target, requests: Request[]) {
  for (const { title, text, picks } of requests) {
    const isNamed = (it: Attachment) => it.type === "pick" && picks.includes(it.pick);
    const attachments = getDraft(draftKey).attachments.filter(isNamed);
    await request("card.add", {
      project: project.path,
      fields: { title, body: text, attachments },
    });
    const draft = getDraft(draftKey);
    const rest = text.split("\n").reduce((left, line) => left.replace(line, ""), draft.text);
    updateDraft(draftKey, {
      text: rest.trim(),
      attachments: draft.attachments.filter((attachment) => !isNamed(attachment)),
    });
  }
  report(`Added ${count(requests.length, "card")} to the board.`);
}

/** The button is offered while the draft is a walk-through: its words name its picks. */
export function MakeCards({ target }: { target: Target }) {
  const draft = useDraft(target.draftKey);
  const isUnfinished = useVoice(({ engine }) => engine?.listening || engine?.transcribing);
  const { run, busy } = useAction();
  const picks = picksOf(draft);
  if (isUnfinished || !picks.some((pick) => draft.text.includes(markerOf(pick)))) return null;
  const requests = requestsIn(draft.text, picks);
  const make = () => run(() => makeCards(target, requests).catch(reportError));
  return (
    <div className="voice-cards row">
      <span className="grow small muted">Each line with a pick begins a card.</span>
      <Button small icon={SquareKanban} busy={busy} onClick={make}>
        Make {count(requests.length, "card")}
      </Button>
    </div>
  );
}
