import { CircleCheck, CircleMinus, CircleX, Undo2 } from "lucide-react";
import { useState } from "react";
import { request } from "../../api/client";
import type { Bisection, BisectTrial, HistoryChange } from "../../api/protocol";
import { Button, Confirm, Loading, Spinner } from "../../components";
import { Diff } from "../../diff/Diff";
import { useTopic } from "../../lib/useTopic";
import { count } from "../../lib/words";
import { Comparison } from "../Comparison";
import "./causes.css";
import { Progress } from "./Progress";
import type { NamedProof } from "./store";

const DIFF_LINES = 60;

const ENDINGS = {
  passed: { icon: CircleCheck, tone: "good", words: "passes" },
  failed: { icon: CircleX, tone: "bad", words: "fails" },
  could_not_run: { icon: CircleMinus, tone: "muted", words: "skipped" },
};

const REVERTS = {
  passes: "With this reverted in the present files, the proof passes.",
  does_not_pass: "With this reverted in the present files, the proof still does not pass.",
  conflicts: "This cannot be reverted by itself in the present files.",
};

function TrialRow({ trial: { version, ending, reason } }: { trial: BisectTrial }) {
  const verdict = ending && ENDINGS[ending];
  return (
    <li className="row">
      {verdict ? <verdict.icon size={14} className={verdict.tone} /> : <Spinner />}
      <span className="grow">
        {version} {verdict && <span className="muted">· {verdict.words}</span>}
        {reason && <span className="muted">: {reason}</span>}
      </span>
    </li>
  );
}

function Trials({ trials }: { trials: BisectTrial[] }) {
  return (
    <ol className="cause-trials small" aria-label="Versions tried">
      {trials.map((trial, index) => (
        <TrialRow key={index} trial={trial} />
      ))}
    </ol>
  );
}

export function BisectProgress({ proof }: { proof: NamedProof }) {
  const trials = useTopic("bisect", proof.project, "bisect").update?.trials ?? [];
  return (
    <div className="stack cause">
      <Progress proof={proof}>
        Replaying earlier versions in a scratch worktree. Your files stay as they are.
      </Progress>
      {trials.length > 0 ? <Trials trials={trials} /> : <Loading>Making the worktree…</Loading>}
    </div>
  );
}

function sourceOf({ source }: HistoryChange): string {
  switch (source.type) {
    case "commit":
      return `Commit ${source.hash.slice(0, 8)} by ${source.author}`;
    case "turn": {
      const commit = source.commit ? `, now in commit ${source.commit.slice(0, 8)}` : "";
      return `A turn of the chat “${source.chat}”${commit}`;
    }
    case "uncommitted":
      return "In no commit, and from no chat";
  }
}

interface BisectViewProps {
  proof: NamedProof;
  found: Bisection;
  onReverted: () => void;
}

export function BisectView({ proof, found, onReverted }: BisectViewProps) {
  const [isConfirming, setConfirming] = useState(false);
  const { changes, before, after, message, hunks, revert, trials } = found;
  const sides = [
    { name: "Before", ...before },
    { name: "After", ...after, failed: true, note: message },
  ];
  return (
    <div className="stack cause">
      <span className="muted small">
        {changes.length > 1
          ? "It broke with one of these, between which the app cannot run"
          : "It broke with"}
      </span>
      {changes.map((change, index) => (
        <div key={index}>
          <strong>{change.subject}</strong>
          <div className="muted small">{sourceOf(change)}</div>
        </div>
      ))}
      <Comparison sides={sides} />
      {hunks.map((file) => (
        <Diff key={file.path} file={file} lines={DIFF_LINES} />
      ))}
      <div className="row wrap">
        <span className="grow">{REVERTS[revert]}</span>
        {revert !== "conflicts" && (
          <Button
            small
            icon={Undo2}
            variant={revert === "passes" ? "primary" : "plain"}
            onClick={() => setConfirming(true)}
          >
            Revert this
          </Button>
        )}
      </div>
      <details>
        <summary className="muted small">{count(trials.length, "version")} tried</summary>
        <Trials trials={trials} />
      </details>
      {isConfirming && (
        <Confirm
          title="Revert these lines?"
          verb="Revert"
          action={() => request("cause.revert", proof).then(onReverted)}
          onClose={() => setConfirming(false)}
        >
          They change back in {hunks.map(({ path }) => path).join(", ")}. Your other edits stay, and
          nothing is committed.
        </Confirm>
      )}
    </div>
  );
}
