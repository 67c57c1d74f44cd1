import * as Tabs from "@radix-ui/react-tabs";
import { Maximize2, Minimize2 } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import type { Attachment, Project } from "../api/protocol";
import { answerAsk } from "../asks/answer";
import { BrowserLiveBadge, isPickUnderWay, usePicking } from "../browser";
import { useChanges } from "../changes/store";
import { Badge, Boundary, IconButton, reportError, onFirstUse } from "../components";
import { DesignableBrowser } from "../design/DesignableBrowser";
import { attach, focusComposer } from "../drafts/store";
import { useUnsaved } from "../files/store";
import { isRunning } from "../jobs/JobDetail";
import { useWorkspaceJobs } from "../jobs/workspace";
import { capitalise } from "../lib/words";
import { PlanPanel } from "../plan/PlanPanel";
import { isOpen } from "../plan/TodoList";
import { useProjects } from "../projects/store";
import { useSessionId } from "../sessions/store";
import { showChat, showTab, toggleWorkExpanded, useLayout, type WorkTab } from "../shell/layout";
import { useChat } from "../transcript/store";
import { useDraftKey } from "../transcript/target";
import "./work.css";

const JobsPanel = onFirstUse(async () => (await import("../jobs/JobsPanel")).JobsPanel);
const ChangesPanel = onFirstUse(async () => (await import("../changes/ChangesPanel")).ChangesPanel);
const FilesPanel = onFirstUse(async () => (await import("../files/FilesPanel")).FilesPanel);

/** A pick goes to the agent where it asked for one, and anything else to the composer. */
function takeFromBrowser(draftKey: string, attachment: Attachment) {
  const { session, transcript } = useChat.getState();
  const asked = transcript.asks.find(({ ask }) => ask.type === "pick");
  if (attachment.type === "pick" && session && asked) {
    const picks = [attachment.pick];
    answerAsk({ session, id: asked.id }, { type: "picks", picks }).catch(reportError);
    return;
  }
  attach(draftKey, attachment);
  if (usePicking.getState().active) return;
  showChat();
  focusComposer();
}

/** People type straight after their click, before the pick has come back. */
function useFocusAfterPicking() {
  const isUnderWay = usePicking(isPickUnderWay);
  useEffect(() => {
    const isForAgent = useChat.getState().transcript.asks.some(({ ask }) => ask.type === "pick");
    if (!isUnderWay || isForAgent) return;
    showChat();
    focusComposer();
  }, [isUnderWay]);
}

function Tab({ tab, amount }: { tab: WorkTab; amount?: number }) {
  return (
    <Tabs.Trigger className="work-tab" value={tab}>
      {capitalise(tab)} {amount ? <Badge>{amount}</Badge> : null}
    </Tabs.Trigger>
  );
}

function Panel({ tab, children }: { tab: WorkTab; children: ReactNode }) {
  const isShown = useLayout((layout) => layout.tab === tab);
  // The browser stays mounted, to keep its page and to finish a pick that is under way.
  const forceMount = tab === "browser" || undefined;
  return (
    <Tabs.Content
      className="work-panel"
      value={tab}
      forceMount={forceMount}
      hidden={!isShown}
      tabIndex={-1}
    >
      <Boundary>{children}</Boundary>
    </Tabs.Content>
  );
}

export function WorkColumn({ project }: { project: Project }) {
  const tab = useLayout((layout) => layout.tab);
  const expanded = useLayout((layout) => layout.workExpanded);
  const projectJobs = useProjects((state) => state.jobs);
  const session = useSessionId(project.path);
  const running = useChat(({ transcript }) => transcript.running);
  const workspace = useWorkspaceJobs(session, running);
  const openTodos = useChat(({ transcript }) => transcript.todos.filter(isOpen).length);
  const changes = useChanges(project.path, tab === "changes");
  const unsavedFiles = useUnsaved(
    ({ files }) =>
      Object.values(files).filter(({ scope }) => scope.project === project.path).length,
  );
  useFocusAfterPicking();
  const draftKey = useDraftKey(project);

  return (
    <Tabs.Root className="work" value={tab} onValueChange={(value) => showTab(value as WorkTab)}>
      <div className="bar work-bar row">
        <Tabs.List className="work-tabs grow" aria-label="The work">
          <Tab tab="browser" />
          <Tab tab="changes" amount={changes.reply?.length} />
          <Tab tab="jobs" amount={workspace.jobs.filter(isRunning).length} />
          <Tab tab="plan" amount={openTodos} />
          <Tab tab="files" amount={unsavedFiles} />
        </Tabs.List>
        <BrowserLiveBadge />
        <IconButton
          icon={expanded ? Minimize2 : Maximize2}
          label={expanded ? "Show the chat again" : "Widen over the chat"}
          onClick={toggleWorkExpanded}
        />
      </div>
      <Panel tab="browser">
        <DesignableBrowser
          project={project}
          jobs={projectJobs}
          visible={tab === "browser"}
          onAttach={(attachment) => takeFromBrowser(draftKey, attachment)}
        />
      </Panel>
      <Panel tab="changes">
        <ChangesPanel
          key={`${project.path} ${changes.session}`}
          project={project}
          changes={changes}
        />
      </Panel>
      <Panel tab="jobs">
        <JobsPanel key={session} project={project} session={session} workspace={workspace} />
      </Panel>
      <Panel tab="plan">
        <PlanPanel />
      </Panel>
      <Panel tab="files">
        <FilesPanel project={project} />
      </Panel>
    </Tabs.Root>
  );
}
