import { ClipboardCheck } from "lucide-react";
import type { Card, Evidence } from "../../api/protocol";
import { EmptyState, Notice } from "../../components";
import { count } from "../../lib/words";
import { Markdown } from "../../markdown/Markdown";
import { Comparison } from "../../proofs/Comparison";
import { ProofCards } from "../../proofs/ProofCard";
import { describeSpent } from "../../transcript/usage";
import { isBusy } from "../status";
import { Check, GateCheck } from "./Check";

const SHORT_COMMIT = 7;

function PageCheck({ what, found, page }: { what: string; found: string[]; page: string }) {
  const passed = found.length === 0;
  const title = passed ? `No new ${what}s` : count(found.length, `new ${what}`);
  const path = page.replace(/^https?:\/\/[^/]*\/?/, "/");
  return (
    <Check passed={passed} title={title} note={path === "/" ? "front page" : path} lines={found} />
  );
}

function Checks({
  evidence: { gate, page, consoleErrors, failedRequests },
}: {
  evidence: Evidence;
}) {
  return (
    <ul className="card checks">
      {gate ? <GateCheck gate={gate} /> : <li className="check row muted">No gate was run.</li>}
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
  const source = commit ? ` from commit ${commit.slice(0, SHORT_COMMIT)}` : "";
  return (
    <div className="panel-body stack" tabIndex={0}>
      {isBusy(card) && card.role === "running" && <Notice>This is from its last run.</Notice>}
      <Checks evidence={evidence} />
      <ProofCards reports={proofs} work={work} />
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
