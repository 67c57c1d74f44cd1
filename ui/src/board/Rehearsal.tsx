import { FlaskConical } from "lucide-react";
import { Fragment } from "react";
import { create } from "zustand";
import { request } from "../api/client";
import type { Rehearsal, RehearsalVerdict, RehearsedCard } from "../api/protocol";
import { Button, EmptyState, Loading, Notice } from "../components";
import { toProblem, type Problem } from "../lib/problem";
import { count } from "../lib/words";
import { passes, ProofCards } from "../proofs/ProofCard";
import { ProblemNotice } from "../shell/ProblemNotice";
import { ClashChecks, describeClash, listCards } from "./Clash";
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

const VERDICTS: Record<RehearsalVerdict, { words: string; tone: string }> = {
  cleared: { words: "Cleared", tone: "good" },
  unchecked: { words: "Merges, with no gate", tone: "muted" },
  clashes: { words: "Clashes", tone: "bad" },
};

function Rehearsed({ card: { number, title, verdict } }: { card: RehearsedCard }) {
  function open() {
    const card = allCards().find((it) => it.number === number);
    if (card) openCard(card);
  }
  const { words, tone } = VERDICTS[verdict];
  return (
    <li className="check row">
      <button type="button" className="link-button grow truncate" onClick={open}>
        <span className="muted">#{number}</span> <strong>{title}</strong>
      </button>
      <span className={`${tone} small`}>{words}</span>
    </li>
  );
}

/** The heading of a rehearsal that found no clash. */
function NoClash({ cards, proofs }: Pick<Rehearsal, "cards" | "proofs">) {
  const unchecked = cards.filter(({ verdict }) => verdict === "unchecked");
  if (unchecked.length === cards.length) {
    return (
      <Notice tone="waiting" title="Nothing was checked">
        The cards merge without a conflict, but none has a gate, and no proof passed.
      </Notice>
    );
  }
  const passed = proofs.filter(passes).length;
  return (
    <Notice title={unchecked.length > 0 ? "No clash was found" : "They work together"}>
      Nothing was merged. Merge them when you like.
      {passed > 0 && ` ${count(passed, "proof")} passed.`}
      {unchecked.length > 0 && ` No gate ran for ${listCards(unchecked.map((it) => it.number))}.`}
    </Notice>
  );
}

function Result({ cards, clashes, proofs, failing_before: failingBefore }: Rehearsal) {
  if (cards.length === 0) {
    return (
      <EmptyState icon={FlaskConical} title="No card is in review">
        Run some cards first.
      </EmptyState>
    );
  }
  return (
    <>
      {clashes.length === 0 && <NoClash cards={cards} proofs={proofs} />}
      {clashes.map((clash) => (
        <Fragment key={clash.cards.join()}>
          <Notice tone="bad" title={describeClash(clash)}>
            {clash.cards.length === 1
              ? "Send it back. Its agent gets the target branch and this failure."
              : "Merge one, then send another back. Its agent gets the merged work and this failure."}
          </Notice>
          <ClashChecks clash={clash} />
        </Fragment>
      ))}
      {failingBefore.length > 0 && (
        <Notice tone="waiting" title={`${count(failingBefore.length, "proof")} did not pass`}>
          That is so on the target branch too, without these cards.
        </Notice>
      )}
      <ProofCards reports={proofs.filter(({ name }) => failingBefore.includes(name))} />
      <ul className="card checks">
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
