import type { ReactNode } from "react";
import type { Card, Evidence } from "../../api/protocol";
import { LineCounts } from "../../diff/Diff";
import { duration, useNow } from "../../lib/time";
import { count, dollars } from "../../lib/words";
import { passes } from "../../proofs/ProofCard";
import { tokensOf } from "../../transcript/usage";
import { isBusy } from "../status";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const NOT_YET = "–";

function verdict({ outdated }: Evidence, passed: boolean, text: string): ReactNode {
  if (outdated) return <span className="muted">Out of date</span>;
  return <span className={passed ? "good" : "bad"}>{text}</span>;
}

function gateOf(evidence: Evidence): ReactNode {
  if (!evidence.gate) return "None ran";
  return verdict(evidence, evidence.gate.passed, evidence.gate.passed ? "Passed" : "Failed");
}

function proofsOf(evidence: Evidence): ReactNode {
  const all = evidence.proofs.length;
  const passed = evidence.proofs.filter(passes).length;
  return all === 0 ? "None" : verdict(evidence, passed === all, `${passed} of ${all} pass`);
}

/** The figures by which attempts are compared, each in the same place for all. */
export function Facts({ attempt }: { attempt: Card }) {
  const { evidence, changed, steps, cost, usage, worked, started, commit } = attempt.run;
  const now = useNow(1000);
  const time = worked + (isBusy(attempt) ? now - (started ?? now) : 0);
  const tokens = tokensOf(usage);
  const unknown = steps > 0 ? "Unknown" : NOT_YET;
  const facts = {
    Gate: evidence ? gateOf(evidence) : NOT_YET,
    Proofs: evidence ? proofsOf(evidence) : NOT_YET,
    [commit ? count(changed.files, "file") : "Files"]: commit ? (
      <LineCounts {...changed} />
    ) : (
      NOT_YET
    ),
    Cost: cost === null ? unknown : dollars(cost),
    Tokens: tokens === 0 ? unknown : COMPACT.format(tokens),
    Time: time > 0 ? duration(time) : NOT_YET,
  };
  return (
    <dl className="attempt-facts small">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
