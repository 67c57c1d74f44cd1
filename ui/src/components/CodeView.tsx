import clsx from "clsx";
import { Fragment, useEffect, useRef } from "react";
import { useHighlight } from "./useHighlight";

interface CodeViewProps {
  code: string;
  language?: string;
  /** Breaks long lines, so that no part of the code is out of sight. */
  wrap?: boolean;
}

export function CodeView({ code, language, wrap }: CodeViewProps) {
  const lines = useHighlight(code, language);
  return (
    <pre className={clsx("code-view", wrap && "code-view-wrap")} tabIndex={wrap ? undefined : 0}>
      {lines.map((line, index) => (
        <Fragment key={index}>
          {index > 0 && "\n"}
          {line}
        </Fragment>
      ))}
    </pre>
  );
}

interface SourceViewProps {
  code: string;
  language?: string;
  /** The 1-based line to highlight and scroll into view. */
  line?: number | null;
}

/** A whole file, with line numbers. */
export function SourceView({ code, language, line }: SourceViewProps) {
  const lines = useHighlight(code, language);
  const marked = useRef<HTMLSpanElement>(null);

  useEffect(() => {
    marked.current?.scrollIntoView({ block: "center" });
  }, [code, line]);

  return (
    <pre className="code-view" tabIndex={0}>
      {lines.map((content, index) => {
        const isMarked = index + 1 === line;
        return (
          <span
            key={index}
            ref={isMarked ? marked : undefined}
            className={clsx("code-line", isMarked && "code-line-marked")}
            data-line={index + 1}
            aria-current={isMarked || undefined}
          >
            {content}
          </span>
        );
      })}
    </pre>
  );
}
