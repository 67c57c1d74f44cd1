import "@xterm/xterm/css/xterm.css";
import { useEffect, useRef } from "react";
import { request } from "../api/client";
import type { TerminalTab } from "../api/protocol";
import { Confirm, Loading, Notice, RetryButton } from "../components";
import { restoreFocus } from "./actions";
import { Screen } from "./Screen";
import { activeTab, showTerminalTab, useDrawer, useTerminals } from "./store";
import { TabBar } from "./TabBar";
import "./terminal.css";

function CloseQuestion({ tab }: { tab: TerminalTab }) {
  return (
    <Confirm
      title="Close the terminal?"
      verb="Stop and close"
      action={() => request("terminal.close", { id: tab.id })}
      onClose={() => useTerminals.setState({ closing: undefined })}
    >
      Closing it stops {tab.status.program ?? "what runs in it"}.
    </Confirm>
  );
}

/** The focus goes with a tab that closes. Its neighbour takes it, or else what had it before. */
function useFocusAfterClose(tabs: TerminalTab[]) {
  const count = useRef(tabs.length);
  useEffect(() => {
    const hasClosed = tabs.length < count.current;
    count.current = tabs.length;
    if (!hasClosed || !useDrawer.getState().isOpen) return;
    const next = activeTab(tabs);
    if (!next) useDrawer.setState({ isOpen: false });
    if (document.activeElement !== document.body) return;
    if (next) showTerminalTab({ id: next.id });
    else restoreFocus();
  }, [tabs]);
}

export function Terminals() {
  const { tabs, isOpening, failure, closing } = useTerminals();
  const active = activeTab(
    tabs,
    useDrawer((drawer) => drawer.active),
  );
  const asked = tabs.find(({ id }) => id === closing);
  useFocusAfterClose(tabs);

  return (
    <>
      <TabBar tabs={tabs} active={active} />
      {failure && (
        <Notice
          tone="bad"
          title="The terminal did not open"
          actions={<RetryButton onClick={failure.retry} />}
          onDismiss={() => useTerminals.setState({ failure: undefined })}
        >
          {failure.problem.message}
        </Notice>
      )}
      <div className="terminal-screens">
        {isOpening && !active && <Loading>Opening the terminal…</Loading>}
        {tabs.map((tab) => (
          <Screen key={tab.id} tab={tab} isActive={tab === active} />
        ))}
      </div>
      {asked && <CloseQuestion tab={asked} />}
    </>
  );
}
