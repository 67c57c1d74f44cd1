import { useFollow } from "../lib/useFollow";
import { LinkedText } from "./FileLink";

interface TerminalProps {
  label: string;
  command?: string;
  output: string;
  /** Makes links of the files that it names. Leave it off while the output streams. */
  hasLinks?: boolean;
}

/** A command's output, which stays scrolled to its end until the user scrolls up. */
export function Terminal({ label, command, output, hasLinks }: TerminalProps) {
  const { scrollerProps, contentRef } = useFollow();
  return (
    <div className="terminal code-view" role="group" aria-label={label} {...scrollerProps}>
      <div ref={contentRef}>
        {command && <pre className="code-view-wrap muted">$ {command}</pre>}
        <pre className="code-view-wrap">
          {hasLinks ? <LinkedText text={output.trimEnd()} /> : output.trimEnd()}
        </pre>
      </div>
    </div>
  );
}
