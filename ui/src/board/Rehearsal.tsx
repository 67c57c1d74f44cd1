import { FlaskConical } from "lucide-react";
import { create } from "zustand";
import { request } from "../api/client";
import type { Rehearsal, RehearsedCard } from "../api/protocol";
import { Button, EmptyState, Loading, Notice } from "../components";
import { toProblem, type Problem } from "../lib/problem";
import { count } from "../lib/words";
import { passes, ProofCards } from "../proofs/ProofCard";
import { ProblemNotice } from "../shell/ProblemNotice";
import { Check, GateCheck } from "./review/Check";
import { SidePanel } from "./SidePanel";
import { allCards } from "./store";
import { openCard, showSide } from "./view";

interface Rehearsing {
  running?: boolean;
  result?: Rehearsal;
  failure?: Problem;
}

/** Rehearsals by project. A rehearsal continues when its panel is closed. */
const useRehearsals = create<Record<string, Rehearsing>>(() => ({}));

export function rehearse(project: string) {
  const set = (state: Rehearsing) => useRehearsals.setState({ [project]: state });
  showSide({ type: "rehearsal" });
  if (useRehearsals.getState()[project]?.running) return;
  set({ running: true });
  request("board.rehearse", { project }).then(
    (result) => set({ result }),
    (error: unknown) => set({ failure: toProblem(error) }),
  );
}

function Rehearsed({ card: { number, title, conflicts, gate } }: { card: RehearsedCard }) {
  function open() {
    const card = allCards().find((it) => it.number === number);
    if (card) openCard(card);
  }
  return (
    <li className="stack">
      <button type="button" className="link-button" onClick={open}>
        <span className="muted">#{number}</span> <strong>{title}</strong>
      </button>
      <ul className="card checks">
        {conflicts.length > 0 ? (
          <Check passed={false} title="Conflicts with the cards before it" lines={conflicts} />
        ) : (
          <Check passed title="Merges cleanly" />
        )}
        {gate && <GateCheck gate={gate} />}
      </ul>
    </li>
  );
}

function Result({ cards, proofs }: Rehearsal) {
  if (cards.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No card is in review">
        Run some cards first.
      </EmptyState>
    );
  }
  const failed = cards.filter(({ conflicts, gate }) => conflicts[0] || gate?.passed === false);
  const unproved = proofs.filter((proof) => !passes(proof));
  return (
    <>
      {failed.length + unproved.length === 0 && (
        <Notice title="They work together">
          Nothing was merged. Merge them when you like.
          {proofs.length > 0 && ` ${count(proofs.length, "proof")} passed.`}
        </Notice>
      )}
      {unproved.length > 0 && (
        <Notice
          tone="bad"
          title={`${unproved.length} of ${count(proofs.length, "proof")} did not pass`}
        >
          They were replayed on all of these cards together.
        </Notice>
      )}
      <ProofCards reports={unproved} />
      {failed.length > 0 && (
        <Notice tone="bad" title={`${failed.length} of ${count(cards.length, "card")} failed`}>
          Nothing was merged. Merge the others first, then send these back to be fixed.
        </Notice>
      )}
      <ul className="stack roomy">
        {cards.map((card) => (
          <Rehearsed key={card.number} card={card} />
        ))}
      </ul>
    </>
  );
}

export function RehearsalPanel({ project }: { project: string }) {
  const { running, result, failure } = useRehearsals((all) => all[project]) ?? {};
  return (
    <SidePanel title="Rehearsal">
      <div className="panel-body stack" tabIndex={0}>
        {running && (
          <Loading>Merging the cards in a scratch copy, and running their gates…</Loading>
        )}
        {failure && <ProblemNotice problem={failure} />}
        {result && <Result {...result} />}
      </div>
      <div className="side-footer">
        <Button icon={FlaskConical} disabled={running} onClick={() => rehearse(project)}>
          Rehearse again
        </Button>
      </div>
    </SidePanel>
  );
}
