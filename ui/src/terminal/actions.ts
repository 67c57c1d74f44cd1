import { request } from "../api/client";
import type { TerminalTab } from "../api/protocol";
import { attach, focusComposer } from "../drafts/store";
import { toProblem } from "../lib/problem";
import { useProjects } from "../projects/store";
import { openSession, shownSessionId } from "../sessions/store";
import type { Command } from "../shell/command";
import { showChat, useLayout } from "../shell/layout";
import { SHORTCUTS } from "../shell/shortcuts";
import { draftKeyOf } from "../transcript/target";
import {
  activeTab,
  isDrawerShown,
  showTerminalTab,
  unfinishedLines,
  useDrawer,
  useTerminals,
} from "./store";
import { holdKeys } from "./typeAhead";

export const DRAWER_ID = "terminal-drawer";

interface Opening {
  /** The chat whose workspace it is in. Without one, the project's. */
  session?: string | null;
  /** The first of these that is a shell in that workspace is shown, in place of a new one. */
  reuse?: TerminalTab[];
  command?: string;
  machineNetwork?: boolean;
}

let focusedBefore: Element | null = null;

export function hasFocus(): boolean {
  return Boolean(document.activeElement?.closest(`#${DRAWER_ID}`));
}

function shownSession(): string | undefined {
  const { project } = useTerminals.getState();
  return project && useLayout.getState().view === "chat" ? shownSessionId(project) : undefined;
}

function tabsByRecency(): TerminalTab[] {
  const active = activeTab();
  const others = useTerminals.getState().tabs.filter((tab) => tab !== active);
  return active ? [active, ...others.toReversed()] : [];
}

export async function openTerminal(opening: Opening): Promise<void> {
  const { session, reuse = [], command, machineNetwork = false } = opening;
  const { project, isOpening } = useTerminals.getState();
  if (!project || isOpening) return;
  if (!hasFocus()) focusedBefore = document.activeElement;
  // A held Enter must not run a command that the user has not seen.
  const takeKeys = command ? undefined : holdKeys();
  useDrawer.setState({ isOpen: true });
  useTerminals.setState({ isOpening: true, failure: undefined });
  try {
    const { size } = useDrawer.getState();
    const ids = reuse.map(({ id }) => id);
    const tab = await request("terminal.open", {
      project,
      session,
      size,
      reuse: ids,
      machineNetwork,
    });
    const { project: shown, tabs } = useTerminals.getState();
    if (shown !== project || !useDrawer.getState().isOpen) return void takeKeys?.();
    if (tabs.every(({ id }) => id !== tab.id)) useTerminals.setState({ tabs: [...tabs, tab] });
    showTerminalTab({ id: tab.id, command, takeKeys });
  } catch (error) {
    takeKeys?.();
    const retry = () => void openTerminal(opening);
    useTerminals.setState({ failure: { problem: toProblem(error), retry } });
  } finally {
    useTerminals.setState({ isOpening: false });
  }
}

/** Shows a shell in the session's workspace, and opens one where there is none. */
export function showTerminalOf(session: string | undefined): Promise<void> {
  return openTerminal({ session, reuse: tabsByRecency() });
}

/** In the drawer a new terminal opens beside the active one, and elsewhere in the shown chat's workspace. */
export function newTerminal(): Promise<void> {
  const beside = hasFocus() ? activeTab() : undefined;
  return openTerminal({ session: beside ? beside.session : shownSession() });
}

/** Types a command at an empty prompt of the shown chat's workspace, and leaves Enter to the user. */
export function typeInTerminal(session: string | undefined, command: string): Promise<void> {
  const isFree = ({ id, status }: TerminalTab) => !status.program && !unfinishedLines.has(id);
  return openTerminal({ session, command, reuse: tabsByRecency().filter(isFree) });
}

/** Shows the tab of a command that was handed over, when it appears. */
export function awaitHandover(command: string) {
  focusedBefore = null;
  useTerminals.setState({ awaited: command });
}

export function restoreFocus() {
  const target = focusedBefore;
  if (target instanceof HTMLElement && target !== document.body && target.isConnected)
    target.focus();
  else focusComposer();
}

export function hideTerminal() {
  const hadFocus = hasFocus();
  useDrawer.setState({ isOpen: false });
  useTerminals.setState({ failure: undefined });
  if (hadFocus) restoreFocus();
}

export async function toggleTerminal(): Promise<void> {
  if (hasFocus()) return hideTerminal();
  const tab = activeTab();
  const isSeen = useDrawer.getState().isOpen;
  const isAwaitingInput = tab?.handedOver && tab.state.type === "running";
  const isOnBoard = useLayout.getState().view === "board";
  // Only a hidden drawer follows the chat, so that no command is typed in an unseen place.
  if (!tab || !(isSeen || isAwaitingInput || isOnBoard)) return showTerminalOf(shownSession());
  focusedBefore = document.activeElement;
  showTerminalTab({ id: tab.id });
}

export function showNeighbour(step: 1 | -1) {
  const { tabs } = useTerminals.getState();
  const index = tabs.findIndex((tab) => tab === activeTab());
  const next = tabs.at((index + step) % tabs.length);
  if (next) showTerminalTab({ id: next.id });
}

/** Asks first where a program runs. */
export async function closeTerminal({ id, status }: TerminalTab): Promise<void> {
  if (status.program) useTerminals.setState({ closing: id });
  else await request("terminal.close", { id });
}

export function findInTerminal() {
  useDrawer.setState({ isOpen: true });
  useTerminals.setState({ isSearching: true });
}

/** A worktree's terminal belongs with its own chat. */
export async function showChatOf({ session }: TerminalTab): Promise<void> {
  const { project } = useTerminals.getState();
  if (project && session) await openSession(project, session);
}

export async function sendToAgent(tab: TerminalTab, selection: string): Promise<void> {
  const text = await request("terminal.mask", { id: tab.id, text: selection.trimEnd() });
  await showChatOf(tab);
  const { project, sessions } = useProjects.getState();
  if (!project) return;
  attach(draftKeyOf(project, shownSessionId(project.path), sessions), { type: "terminal", text });
  showChat();
  focusComposer();
}

export function terminalCommands(): Command[] {
  const tab = activeTab();
  const commands: Command[] = [
    { title: "Terminal: show or hide", shortcut: SHORTCUTS.terminal, run: toggleTerminal },
    { title: "Terminal: new tab", shortcut: SHORTCUTS.newTerminal, run: newTerminal },
  ];
  if (!tab || !isDrawerShown()) return commands;
  return [
    ...commands,
    { title: "Terminal: find", run: findInTerminal },
    { title: "Terminal: close the tab", run: () => closeTerminal(tab) },
  ];
}
