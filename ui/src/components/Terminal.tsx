import { useFollow } from "../lib/useFollow";

interface TerminalProps {
  label: string;
  command?: string;
  output: string;
}

/** A command's output, which stays scrolled to its end until the user scrolls up. */
export function Terminal({ label, command, output }: TerminalProps) {
  const { scrollerProps, contentRef } = useFollow();
  return (
    <div className="terminal code-view" role="group" aria-label={label} {...scrollerProps}>
      <div ref={contentRef}>
        {command && <pre className="code-view-wrap muted">$ {command}</pre>}
        <pre className="code-view-wrap">{output.trimEnd()}</pre>
      </div>
    </div>
  );
}
