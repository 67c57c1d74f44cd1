import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../components";
import { closeSide } from "./view";

interface SidePanelProps {
  title: string;
  /** Such as "#12". */
  reference?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function SidePanel({ title, reference, actions, children }: SidePanelProps) {
  return (
    <aside className="side-panel" aria-label={title}>
      <header className="bar row">
        {reference && <span className="muted">{reference}</span>}
        <h2 className="truncate grow" title={title}>
          {title}
        </h2>
        {actions}
        <IconButton icon={X} label="Close" onClick={closeSide} />
      </header>
      {children}
    </aside>
  );
}
