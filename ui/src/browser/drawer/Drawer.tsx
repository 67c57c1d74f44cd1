import { ChevronDown } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Attachment, TabId } from "../../api/protocol";
import { Badge, IconButton } from "../../components";
import { ControlBar } from "../ControlBar";
import { logOf } from "../model";
import { useBrowser } from "../store";
import { ConsoleRow } from "./ConsoleRow";
import "./drawer.css";
import { hasFailed, NetworkRow } from "./NetworkRow";

type Section = "Console" | "Network";

interface DrawerProps {
  tab: TabId;
  project: string | undefined;
  onAttach: (attachment: Attachment) => void;
}

export function Drawer({ tab, project, onAttach }: DrawerProps) {
  const log = useBrowser((browser) => logOf(browser, tab));
  const [open, setOpen] = useState<Section>();
  const errors = log.console.filter(({ level }) => level === "error").length;

  const toggle = (section: Section, total: number, bad: number) => (
    <button
      type="button"
      className="drawer-toggle row"
      aria-expanded={open === section}
      onClick={() => setOpen(open === section ? undefined : section)}
    >
      {section}
      {total > 0 && <Badge tone={bad ? "bad" : "plain"}>{bad || total}</Badge>}
    </button>
  );

  return (
    <div className="drawer">
      <div className="drawer-bar row">
        {toggle("Console", log.console.length, errors)}
        {toggle("Network", log.network.length, log.network.filter(hasFailed).length)}
        <span className="grow" />
        <ControlBar />
        {open && (
          <IconButton
            small
            icon={ChevronDown}
            label="Close the drawer"
            onClick={() => setOpen(undefined)}
          />
        )}
      </div>
      {open === "Console" && (
        <Rows label="Console" whenEmpty="What the page logs, and its errors, will be listed here.">
          {log.console.map((entry) => (
            <ConsoleRow key={entry.id} entry={entry} project={project} onAttach={onAttach} />
          ))}
        </Rows>
      )}
      {open === "Network" && (
        <Rows label="Network" whenEmpty="No requests yet. Reload the page to see them.">
          {log.network.map((entry) => (
            <NetworkRow key={entry.id} tab={tab} entry={entry} onAttach={onAttach} />
          ))}
        </Rows>
      )}
    </div>
  );
}

interface RowsProps {
  label: string;
  whenEmpty: string;
  children: ReactNode[];
}

function Rows({ label, whenEmpty, children }: RowsProps) {
  return (
    <div className="drawer-rows" role="region" aria-label={label} tabIndex={0}>
      {children.length ? <ul>{children}</ul> : <p className="small muted">{whenEmpty}</p>}
    </div>
  );
}
