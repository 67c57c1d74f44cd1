import { ClipboardCheck } from "lucide-react";
import { Fragment } from "react";
import type { Card, Evidence, Outdated } from "../../api/protocol";
import { EmptyState, Notice } from "../../components";
import { count } from "../../lib/words";
import { Markdown } from "../../markdown/Markdown";
import { Comparison } from "../../proofs/Comparison";
import { ProofCards } from "../../proofs/ProofCard";
import { SideEffects } from "../../proofs/side-effects/SideEffects";
import { describeSpent } from "../../transcript/usage";
import { ClashChecks, describeClash } from "../Clash";
import { Check, GateCheck } from "./Check";

const SHORT_COMMIT = 7;

const WHY_OUTDATED: Record<Outdated, string> = {
  ran_again: "The card has run again since.",
  files_changed: "The card’s files have changed since.",
  gate_changed: "The card’s gate has changed since.",
  conflict: "The card conflicts with its target branch.",
};

function PageCheck({ what, found, page }: { what: string; found: string[]; page: string }) {
  const passed = found.length === 0;
  const title = passed ? `No new ${what}s` : count(found.length, `new ${what}`);
  const path = page.replace(/^https?:\/\/[^/]*\/?/, "/");
  return (
    <Check passed={passed} title={title} note={path === "/" ? "front page" : path} lines={found} />
  );
}

function Checks({ evidence }: { evidence: Evidence }) {
  const { gate, page, isPageLost, consoleErrors, failedRequests } = evidence;
  return (
    <ul className="card checks">
      {gate ? <GateCheck gate={gate} /> : <li className="check row muted">No gate was run.</li>}
      {isPageLost && <Check passed={false} title="The page did not open after the work" />}
      {page && <PageCheck what="console error" found={consoleErrors} page={page} />}
      {page && <PageCheck what="failed request" found={failedRequests} page={page} />}
    </ul>
  );
}

export function EvidenceTab({ card }: { card: Card }) {
  const { evidence, steps, pullRequest } = card.run;
  if (!evidence) {
    return (
      <EmptyState icon={ClipboardCheck} title="No evidence yet">
        When the agent has finished, Porthole runs the gate and looks at the page before and after.
      </EmptyState>
    );
  }
  const { before, after, regions, proofs, commit, notes, summary } = evidence;
  const work = { card: card.id };
  const clashes = card.role === "done" ? [] : card.run.clashes;
  const source = commit ? ` from commit ${commit.slice(0, SHORT_COMMIT)}` : "";
  return (
    <div className="panel-body stack" tabIndex={0}>
      {evidence.outdated && (
        <Notice tone="waiting" title="This evidence is out of date">
          {WHY_OUTDATED[evidence.outdated]}
        </Notice>
      )}
      {clashes.map((clash) => (
        <Fragment key={clash.cards.join()}>
          <Notice tone="bad" title={describeClash(clash)}>
            The last rehearsal found this. Send the card back, and its agent is told.
          </Notice>
          <ClashChecks clash={clash} />
        </Fragment>
      ))}
      {clashes.length > 0 && <h3 className="side-heading">On its own branch</h3>}
      <Checks evidence={evidence} />
      <ProofCards reports={proofs} work={work} />
      <SideEffects found={evidence.sideEffects} />
      {(before ?? after) && (
        <Comparison
          sides={[
            { name: "Before", image: before },
            { name: "After", image: after, regions },
          ]}
          work={work}
        />
      )}
      {notes.map((note, index) => (
        <Notice key={index}>{note}</Notice>
      ))}
      <p className="muted small">
        Collected by Porthole{source}.
        <br />
        {[count(steps, "step"), describeSpent(card.run)].filter(Boolean).join(" · ")}
      </p>
      {pullRequest && <Markdown text={`Pull request: ${pullRequest}`} />}
      {summary && (
        <>
          <h3 className="side-heading">In the agent’s words</h3>
          <Markdown text={summary} />
        </>
      )}
    </div>
  );
}
