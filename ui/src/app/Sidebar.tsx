import {
  CalendarClock,
  Hash,
  Inbox,
  Search,
  Settings,
  ShieldCheck,
  SquareKanban,
  SquarePen,
  SquareTerminal,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "../api/protocol";
import { useBoardBadge } from "../board/useBoardBadge";
import { Badge } from "../components";
import { useInbox } from "../inbox/store";
import { showShortcut, type Shortcut } from "../lib/keys";
import { capitalise } from "../lib/words";
import { SessionList } from "../sessions/SessionList";
import { newChat } from "../sessions/store";
import { showBoard, showPage, useLayout } from "../shell/layout";
import { showOverlay, showSettings } from "../shell/overlay";
import { SHORTCUTS } from "../shell/shortcuts";
import { hideTerminal, toggleTerminal } from "../terminal/actions";
import { isDrawerShown } from "../terminal/store";
import { ProjectMenu } from "./ProjectMenu";

const PAGES = [
  { page: "proofs", icon: ShieldCheck },
  { page: "channels", icon: Hash },
  { page: "routines", icon: CalendarClock },
] as const;

interface ItemProps {
  icon: LucideIcon;
  label: string;
  shortcut: Shortcut;
  /** The badge replaces the shortcut. */
  badge?: ReactNode;
  isCurrent?: boolean;
  onClick: () => void;
}

function Item({ icon: Icon, label, shortcut, badge, isCurrent, onClick }: ItemProps) {
  return (
    <button type="button" className="list-button row" aria-current={isCurrent} onClick={onClick}>
      <Icon size={16} />
      <span className="sidebar-label">{label}</span>{" "}
      {badge || (
        <kbd className="muted truncate" aria-hidden>
          {showShortcut(shortcut)}
        </kbd>
      )}
    </button>
  );
}

export function Sidebar({ project, width }: { project: Project; width: number }) {
  const waiting = useInbox(({ items, blockers }) => items.length + blockers.length);
  const boardBadge = useBoardBadge();
  const view = useLayout((layout) => layout.view);
  return (
    <nav className="sidebar" aria-label="Projects and chats" style={{ width }}>
      <div className="sidebar-section">
        <ProjectMenu project={project} />
        <Item
          icon={SquarePen}
          label="New chat"
          shortcut={SHORTCUTS.newChat}
          onClick={() => newChat(project.path)}
        />
        <Item
          icon={Search}
          label="Search"
          shortcut={SHORTCUTS.palette}
          onClick={() => showOverlay({ type: "palette" })}
        />
        <Item
          icon={SquareKanban}
          label="Board"
          shortcut={SHORTCUTS.board}
          badge={boardBadge}
          isCurrent={view === "board"}
          onClick={showBoard}
        />
        {PAGES.map(({ page, icon }) => (
          <Item
            key={page}
            icon={icon}
            label={capitalise(page)}
            shortcut={SHORTCUTS[page]}
            isCurrent={view === page}
            onClick={() => showPage(page)}
          />
        ))}
        <Item
          icon={Inbox}
          label="Inbox"
          shortcut={SHORTCUTS.inbox}
          badge={waiting > 0 && <Badge tone="waiting">{waiting} waiting</Badge>}
          onClick={() => showOverlay({ type: "inbox" })}
        />
      </div>
      <SessionList />
      <div className="sidebar-section">
        <Item
          icon={SquareTerminal}
          label="Terminal"
          shortcut={SHORTCUTS.terminal}
          onClick={() => (isDrawerShown() ? hideTerminal() : void toggleTerminal())}
        />
        <Item
          icon={Settings}
          label="Settings"
          shortcut={SHORTCUTS.settings}
          onClick={() => showSettings("models")}
        />
      </div>
    </nav>
  );
}
