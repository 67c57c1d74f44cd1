import { ShieldCheck } from "lucide-react";
import { Loading } from "../../components";
import { ChatProofs } from "../../proofs/ChatProofs";
import { passes, verdictOf } from "../../proofs/ProofCard";
import type { Proving } from "../../transcript/transcript";
import { ExpandableLine } from "./ExpandableLine";

/** Replays that pass are the turn's evidence. Other replays are shown as ordinary steps. */
export function ProofsRow({ id, proving }: { id: string; proving: Proving }) {
  const { names, running, reports = [] } = proving;
  if (running) return <Loading>{`Replaying ${names.join(", ")}…`}</Loading>;
  const unproved = reports.find((report) => !passes(report));
  if (!unproved) {
    return (
      <div className="stack">
        <ChatProofs reports={reports} />
      </div>
    );
  }
  const { words, tone } = verdictOf(unproved);
  return (
    <ExpandableLine
      id={id}
      icon={ShieldCheck}
      verb="Replayed the proof"
      subject={unproved.name}
      note={{ text: words, tone }}
    >
      <ChatProofs reports={reports} />
    </ExpandableLine>
  );
}
