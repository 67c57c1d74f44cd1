import { request } from "../api/client";
import type { Project } from "../api/protocol";
import { answerAsk } from "../asks/answer";
import { boardCommands, boardDestinations } from "../board/commands";
import { startPicking } from "../browser";
import { MODE_NAMES } from "../composer/ModePicker";
import { choosePreset } from "../composer/preset";
import { toggleDesign, useDesignView } from "../design/store";
import { choose, focusComposer } from "../drafts/store";
import { fileCommands } from "../files/commands";
import { GIT_COMMANDS } from "../git/commands";
import { startLabel } from "../jobs/services";
import { openInEditor } from "../lib/editor";
import { capitalise } from "../lib/words";
import { PRESETS } from "../models/presets";
import { usableModels, useModels } from "../models/store";
import { openExample, openFolder, openProject, useProjects } from "../projects/store";
import { sessionActions } from "../sessions/actions";
import { newChat, openSession, shownSessionId, startTour } from "../sessions/store";
import type { Command } from "../shell/command";
import {
  showChat,
  showPage,
  showTab,
  toggleSidebar,
  toggleWorkExpanded,
  useLayout,
} from "../shell/layout";
import { showOverlay, showSettings } from "../shell/overlay";
import { SHORTCUTS } from "../shell/shortcuts";
import { closeShownProject } from "../terminal/closeShownProject";
import { terminalCommands } from "../terminal/actions";
import { redoTurn, stopTurn, undoTurn } from "../transcript/actions";
import { useChat } from "../transcript/store";
import { draftKeyOf } from "../transcript/target";
import { startWalk, toggleHandsFree } from "../voice";

const TABS = ["browser", "changes", "jobs", "plan", "files"] as const;

function when(condition: unknown, ...commands: Command[]): Command[] {
  return condition ? commands : [];
}

function turnCommands(): Command[] {
  const { session, transcript, following, readOnly } = useChat.getState();
  if (!session || readOnly) return [];
  const { running, turn, redoable, asks } = transcript;
  const [first] = asks;
  const commands = when(running, {
    title: "Stop the agent",
    shortcut: SHORTCUTS.stop,
    run: () => stopTurn(session),
  });
  // The shortcut allows only what is on the screen.
  if (first?.ask.type === "approval" && following && !useLayout.getState().workExpanded) {
    const run = () => answerAsk({ session, id: first.id }, { type: "allow" });
    const title = `Allow once: ${first.ask.approval.label.subject}`;
    commands.push({ title, shortcut: SHORTCUTS.allow, run });
  }
  if (turn && !running) {
    const run = () => undoTurn(session, turn, "both");
    commands.push({ title: "Undo the last turn", shortcut: SHORTCUTS.undo, run });
  }
  if (redoable) {
    commands.push({ title: "Redo", shortcut: SHORTCUTS.redo, run: () => redoTurn(session) });
  }
  return commands;
}

function chatCommands({ path }: Project): Command[] {
  const sessions = useProjects.getState().sessions ?? [];
  const index = sessions.findIndex(({ id }) => id === shownSessionId(path));
  const session = sessions[index];
  const neighbours = [
    { title: "Go to the newer chat", shortcut: SHORTCUTS.newerChat, id: sessions[index - 1]?.id },
    { title: "Go to the older chat", shortcut: SHORTCUTS.olderChat, id: sessions[index + 1]?.id },
  ];
  function write() {
    showChat();
    focusComposer();
  }
  return [
    { title: "New chat", shortcut: SHORTCUTS.newChat, run: () => newChat(path) },
    { title: "Write a message", shortcut: SHORTCUTS.write, run: write },
    ...neighbours.flatMap(({ id, ...rest }) =>
      id ? { ...rest, run: () => openSession(path, id) } : [],
    ),
    ...(session ? sessionActions(session) : []),
  ];
}

function workCommands(project: Project): Command[] {
  const { path, name, services } = project;
  const dev = services.map(({ command }) => command).join(", ");
  function pick() {
    showTab("browser");
    startPicking();
  }
  function design() {
    const isShown = document.querySelector(".browser-panel") !== null;
    if (isShown || !useDesignView.getState().isOpen) toggleDesign();
    if (!isShown) showTab("browser");
  }
  function startDevServer() {
    showTab("browser");
    return request("job.dev", { project: path });
  }
  return [
    { title: "Pick an element in the page", shortcut: SHORTCUTS.pick, run: pick },
    { title: "Design by hand: adjust, pin notes, draw", shortcut: SHORTCUTS.design, run: design },
    { title: "Proofs", shortcut: SHORTCUTS.proofs, run: () => showPage("proofs") },
    { title: "Channels", shortcut: SHORTCUTS.channels, run: () => showPage("channels") },
    { title: "Routines", shortcut: SHORTCUTS.routines, run: () => showPage("routines") },
    { title: "Voice: talk through the app", run: startWalk },
    { title: "Voice: hands-free on or off", run: toggleHandsFree },
    ...when(dev, { title: `${startLabel(project)}: ${dev}`, run: startDevServer }),
    ...TABS.map((tab, index) => ({
      title: `Show ${capitalise(tab)}`,
      shortcut: `Mod+${index + 1}`,
      run: () => showTab(tab),
    })),
    {
      title: "Widen or narrow the right column",
      shortcut: SHORTCUTS.expand,
      run: toggleWorkExpanded,
    },
    { title: "Hide or show the sidebar", shortcut: SHORTCUTS.sidebar, run: toggleSidebar },
    {
      title: `Open ${name} in your editor`,
      shortcut: SHORTCUTS.editor,
      run: () => openInEditor(path),
    },
    { title: `Close ${name}`, run: () => closeShownProject(path) },
  ];
}

const EVERYWHERE: Command[] = [
  { title: "Inbox", shortcut: SHORTCUTS.inbox, run: () => showOverlay({ type: "inbox" }) },
  { title: "Open a folder…", shortcut: SHORTCUTS.openFolder, run: openFolder },
  { title: "Open the example", run: openExample },
  { title: "Take the tour", run: startTour },
  { title: "Settings: models", shortcut: SHORTCUTS.settings, run: () => showSettings("models") },
  { title: "Settings: rules", run: () => showSettings("rules") },
  { title: "Settings: agents", run: () => showSettings("agents") },
  { title: "Settings: skills", run: () => showSettings("skills") },
  { title: "Settings: loops", run: () => showSettings("loops") },
  { title: "Settings: config", run: () => showSettings("config") },
  { title: "Settings: MCP servers", run: () => showSettings("mcp") },
  { title: "Settings: import from other agents", run: () => showSettings("import") },
  { title: "Settings: doctor", run: () => showSettings("doctor") },
  { title: "Settings: disk use and clean-up", run: () => showSettings("disk") },
  {
    title: "Keyboard shortcuts",
    shortcut: SHORTCUTS.keys,
    run: () => showOverlay({ type: "keys" }),
  },
];

/** All that can be done at this moment. */
export function currentCommands(): Command[] {
  const { project } = useProjects.getState();
  if (!project) return EVERYWHERE;
  return [
    ...chatCommands(project),
    ...turnCommands(),
    ...workCommands(project),
    ...terminalCommands(),
    ...fileCommands(),
    ...boardCommands(project),
    ...GIT_COMMANDS,
    ...EVERYWHERE,
  ];
}

function pickerChoices(project: Project): Command[] {
  const key = draftKeyOf(project, useChat.getState().session, useProjects.getState().sessions);
  const models = usableModels(useModels.getState().providers);
  return [
    ...project.agents.map(({ name }) => ({
      title: `Use agent ${name}`,
      run: () => choose(key, { agent: name }),
    })),
    ...MODE_NAMES.map((mode) => ({ title: `Use mode ${mode}`, run: () => choose(key, { mode }) })),
    ...project.loops.map(({ name }) => ({
      title: `Use loop ${name}`,
      run: () => choose(key, { loop: name }),
    })),
    ...PRESETS.map(({ id }) => ({
      title: `Use approvals ${id}`,
      run: () => choosePreset(project, key, id),
    })),
    ...models.map(({ id }) => ({
      title: `Use model ${id}`,
      run: () => choose(key, { model: id }),
    })),
  ];
}

/** The chats, projects and choices that a search can find besides the commands. */
export function currentDestinations(): Command[] {
  const { project, sessions = [], recent } = useProjects.getState();
  const others = recent.filter(({ path, exists }) => exists && path !== project?.path);
  return [
    ...sessions.map(({ title, project, id }) => ({
      title,
      kind: "Chat",
      run: () => openSession(project, id),
    })),
    ...boardDestinations(),
    ...others.map(({ name, path }) => ({
      title: name,
      kind: "Project",
      run: () => openProject(path),
    })),
    ...(project ? pickerChoices(project) : []),
  ];
}
