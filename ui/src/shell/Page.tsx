import type { ReactNode } from "react";
import "./shell.css";
import { ShowSidebarButton } from "./ShowSidebarButton";

interface PageProps {
  title: string;
  /** Controls for the bar, after the title. */
  controls?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/** A view of one column, to the right of the sidebar. */
export function Page({ title, controls, footer, children }: PageProps) {
  return (
    <section className="page" aria-label={title}>
      <header className="bar row">
        <ShowSidebarButton />
        <h1>{title}</h1>
        {controls}
      </header>
      <div className="page-body" tabIndex={0}>
        <div className="page-column stack">{children}</div>
      </div>
      {footer && <div className="page-footer page-column">{footer}</div>}
    </section>
  );
}
