import { ChevronDown, ChevronRight, ScanSearch } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { SideEffect } from "../../api/protocol";
import { Diff } from "../../diff/Diff";
import { count } from "../../lib/words";
import { Comparison } from "../Comparison";
import "./side-effects.css";

const DIFF_LINES = 20;

function Details({ effect }: { effect: SideEffect }) {
  const { before, after, beforeStill, afterStill, steps, hunks } = effect;
  const sides = [
    { name: "Before", ...beforeStill, note: before || "Not there" },
    { name: "After", ...afterStill, note: after || "Not there", failed: true },
  ];
  return (
    <div className="stack">
      <Comparison sides={sides} />
      {steps.length > 0 && (
        <details>
          <summary className="muted small">After {count(steps.length, "step")}</summary>
          <ol className="side-effect-steps small">
            {steps.map((step, index) => (
              <li key={index}>{step}</li>
            ))}
          </ol>
        </details>
      )}
      <span className="muted small">
        {hunks.length > 1 ? "Perhaps from one of these" : "Likely from"}
      </span>
      {hunks.map((file, index) => (
        <Diff key={index} file={file} lines={DIFF_LINES} />
      ))}
    </div>
  );
}

function Finding({ effect, openAtFirst }: { effect: SideEffect; openAtFirst: boolean }) {
  const [isOpen, setOpen] = useState(openAtFirst);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const others = effect.others > 0 ? `, and ${count(effect.others, "more element")}` : "";
  return (
    <li className="stack">
      <button type="button" className="row" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Chevron size={14} className="muted" />
        <span className="grow">
          {effect.summary}{" "}
          <span className="muted">
            · on {effect.page === "/" ? "the front page" : effect.page}
            {others}
          </span>
        </span>
      </button>
      {isOpen && <Details effect={effect} />}
    </li>
  );
}

/** What changed on the app's pages beyond what was asked. With nothing found, it draws nothing. */
export function SideEffects({ found, action }: { found: SideEffect[]; action?: ReactNode }) {
  if (found.length === 0) return null;
  return (
    <section className="card stack side-effects" aria-label="What else changed">
      <div className="row wrap">
        <ScanSearch size={16} />
        <strong className="grow">What else changed</strong>
        {action}
      </div>
      <p className="muted small">
        Porthole replayed the pages that were used, before the edit and after it.
      </p>
      <ul className="stack">
        {found.map((effect, index) => (
          <Finding key={index} effect={effect} openAtFirst={index === 0} />
        ))}
      </ul>
    </section>
  );
}
