import { MessageSquarePlus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { TerminalTab } from "../api/protocol";
import { Button, CopyButton, Notice, reportError } from "../components";
import { closeTerminal, openTerminal, sendToAgent } from "./actions";
import { Emulator, loadFont } from "./emulator";
import { FindBar } from "./FindBar";
import { useDrawer, useTerminals } from "./store";

function endingOf({ state, handedOver }: TerminalTab): string | undefined {
  if (state.type === "lost") return "The connection to its machine was lost.";
  if (state.type === "running") return undefined;
  return `${handedOver ? "The command" : "The shell"} ended with exit code ${state.code}.`;
}

function Footer({ tab }: { tab: TerminalTab }) {
  const ending = endingOf(tab);
  if (!ending && !tab.handedOver) return null;
  return (
    <div className="terminal-footer row small muted">
      <span role="status">
        {ending ??
          "The agent gets this command’s output and exit code, and not what you type at a password prompt."}
      </span>
      {ending && (
        <Button small onClick={() => void closeTerminal(tab).catch(reportError)}>
          Close the tab
        </Button>
      )}
    </div>
  );
}

function PrivilegeNotice({ tab, onDismiss }: { tab: TerminalTab; onDismiss: () => void }) {
  function open() {
    onDismiss();
    void openTerminal({ session: tab.session, machineNetwork: true });
  }
  const action = (
    <Button small onClick={open}>
      Open a terminal on the machine’s network
    </Button>
  );
  return (
    <Notice actions={action} onDismiss={onDismiss}>
      This terminal is in the worktree’s own network, where sudo does not work and ssh may refuse
      the system’s settings.
    </Notice>
  );
}

export function Screen({ tab, isActive }: { tab: TerminalTab; isActive: boolean }) {
  const { id } = tab;
  const host = useRef<HTMLDivElement>(null);
  const [emulator, setEmulator] = useState<Emulator>();
  const [selection, setSelection] = useState("");
  const [lacksPrivileges, setLacksPrivileges] = useState(false);
  const arrival = useTerminals((it) => (it.arrival?.id === id ? it.arrival : undefined));
  const isSearching = useTerminals((it) => it.isSearching);
  const screenReader = useDrawer((drawer) => drawer.screenReader);

  useEffect(() => {
    let made: Emulator | undefined;
    let isWanted = true;
    void loadFont().then(() => {
      if (!isWanted || !host.current) return;
      const onPrivilegeError = () => setLacksPrivileges(true);
      made = new Emulator(id, host.current, { onSelection: setSelection, onPrivilegeError });
      setEmulator(made);
    });
    return () => {
      isWanted = false;
      made?.dispose();
    };
  }, [id]);

  useEffect(() => emulator?.setScreenReader(screenReader), [emulator, screenReader]);

  useEffect(() => {
    if (!emulator || !arrival) return;
    useTerminals.setState({ arrival: undefined });
    emulator.arrive(arrival);
  }, [emulator, arrival]);

  function send() {
    sendToAgent(tab, selection).then(() => emulator?.terminal.clearSelection(), reportError);
  }

  return (
    <div className="terminal-screen" inert={!isActive}>
      {lacksPrivileges && tab.status.hasPrivateNetwork && (
        <PrivilegeNotice tab={tab} onDismiss={() => setLacksPrivileges(false)} />
      )}
      <div className="terminal-host" ref={host} />
      <div className="terminal-tools row">
        {selection.trim() && !isSearching && (
          <div className="popover row">
            <Button small variant="quiet" icon={MessageSquarePlus} onClick={send}>
              Send to agent
            </Button>
            <CopyButton label="Copy the selection" text={selection} />
          </div>
        )}
        {isSearching && isActive && emulator && <FindBar emulator={emulator} />}
      </div>
      <Footer tab={tab} />
    </div>
  );
}
