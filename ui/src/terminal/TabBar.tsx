import clsx from "clsx";
import { Bot, ChevronDown, Ellipsis, Plus, Search, SquareTerminal, X } from "lucide-react";
import type { TerminalTab } from "../api/protocol";
import { IconButton, Menu, MenuItem, MenuSeparator, reportError } from "../components";
import { ignoreSecondClick } from "../lib/clicks";
import { showShortcut } from "../lib/keys";
import { SHORTCUTS } from "../shell/shortcuts";
import { closeTerminal, findInTerminal, hideTerminal, openTerminal } from "./actions";
import { showTerminalTab, useDrawer } from "./store";

function nameOf({ handedOver, status, place }: TerminalTab): string {
  const name = handedOver ?? status.program ?? (status.shell || "Shell");
  return place ? `${place} · ${name}` : name;
}

function Tab({ tab, isActive }: { tab: TerminalTab; isActive: boolean }) {
  const name = nameOf(tab);
  const Icon = tab.handedOver ? Bot : SquareTerminal;
  const close = () => void closeTerminal(tab).catch(reportError);
  return (
    <div className={clsx("terminal-tab", isActive && "terminal-tab-active")}>
      <button
        type="button"
        className="row grow"
        title={tab.status.folder ?? name}
        aria-current={isActive}
        onClick={() => showTerminalTab({ id: tab.id })}
        onAuxClick={({ button }) => button === 1 && close()}
      >
        <Icon size={13} />
        <span className="truncate">{name}</span>
      </button>
      <IconButton
        small
        icon={X}
        label={`Close ${name}`}
        onClickCapture={ignoreSecondClick}
        onClick={close}
      />
    </div>
  );
}

function MoreMenu({ active }: { active?: TerminalTab }) {
  const screenReader = useDrawer((drawer) => drawer.screenReader);
  return (
    <Menu align="end" trigger={<IconButton small icon={Ellipsis} label="Terminal options" />}>
      <MenuItem onSelect={() => void openTerminal({})}>New terminal in the project</MenuItem>
      {active?.status.hasPrivateNetwork && (
        <MenuItem
          detail="For sudo. Its localhost is not the worktree’s."
          onSelect={() => void openTerminal({ session: active.session, machineNetwork: true })}
        >
          New terminal here, on the machine’s network
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuItem
        checked={screenReader}
        onSelect={() => useDrawer.setState({ screenReader: !screenReader })}
      >
        Screen reader mode
      </MenuItem>
    </Menu>
  );
}

export function TabBar({ tabs, active }: { tabs: TerminalTab[]; active?: TerminalTab }) {
  return (
    <div className="terminal-bar">
      <nav className="terminal-tabs" aria-label="Terminals">
        {tabs.map((tab) => (
          <Tab key={tab.id} tab={tab} isActive={tab === active} />
        ))}
      </nav>
      <IconButton
        small
        icon={Plus}
        label="New terminal"
        onClick={() => void openTerminal({ session: active?.session })}
      />
      <span className="grow" />
      {active && (
        <IconButton small icon={Search} label="Find in the terminal" onClick={findInTerminal} />
      )}
      <MoreMenu active={active} />
      <kbd className="muted" aria-hidden>
        {showShortcut(SHORTCUTS.terminal)}
      </kbd>
      <IconButton small icon={ChevronDown} label="Hide the terminal" onClick={hideTerminal} />
    </div>
  );
}
