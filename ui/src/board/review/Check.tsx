import { CircleCheck, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import type { GateRun } from "../../api/protocol";
import { describeEnding, GateDetail } from "../../chat/rows/GateRow";

interface CheckProps {
  passed: boolean;
  title: ReactNode;
  note?: string;
  /** What went wrong. */
  lines?: string[];
  children?: ReactNode;
}

/** One expandable check result, which starts expanded if the check failed. */
export function Check({ passed, title, note, lines = [], children }: CheckProps) {
  const Icon = passed ? CircleCheck : CircleX;
  const heading = (
    <>
      <Icon
        size={15}
        className={passed ? "good" : "bad"}
        role="img"
        aria-label={passed ? "Passed" : "Failed"}
      />
      <span className="check-title grow">{title}</span>
      {note && <span className="check-note muted small truncate">{note}</span>}
    </>
  );
  if (!children && lines.length === 0) return <li className="check row">{heading}</li>;
  return (
    <li>
      <details open={!passed}>
        <summary className="check row">{heading}</summary>
        <div className="check-detail stack">
          {lines.map((line, index) => (
            <code key={index}>{line}</code>
          ))}
          {children}
        </div>
      </details>
    </li>
  );
}

export function GateCheck({ gate }: { gate: GateRun }) {
  return (
    <Check passed={gate.passed} title={<code>{gate.command}</code>} note={describeEnding(gate)}>
      <GateDetail run={gate} />
    </Check>
  );
}
