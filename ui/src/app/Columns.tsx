import type { Project } from "../api/protocol";
import { Chat } from "../chat/Chat";
import { Boundary, onFirstUse } from "../components";
import { LinkedFiles } from "../files/LinkedFiles";
import { useProjects } from "../projects/store";
import { useSessionId } from "../sessions/store";
import { Divider } from "../shell/Divider";
import { DEFAULT_LAYOUT, useLayout } from "../shell/layout";
import { TerminalDrawer } from "../terminal/TerminalDrawer";
import { WorkColumn } from "../work/WorkColumn";
import { Sidebar } from "./Sidebar";

const BoardView = onFirstUse(async () => (await import("../board/BoardView")).BoardView);
const ChannelsView = onFirstUse(
  async () => (await import("../channels/ChannelsView")).ChannelsView,
);
const ProofsView = onFirstUse(async () => (await import("../proofs/ProofsView")).ProofsView);
const RoutinesView = onFirstUse(
  async () => (await import("../routines/RoutinesView")).RoutinesView,
);
const Welcome = onFirstUse(async () => (await import("../welcome/Welcome")).Welcome);

const SIDEBAR_RANGE = { min: 180, max: 420, step: 16, initial: DEFAULT_LAYOUT.sidebarWidth };
const CHAT_RANGE = { min: 15, max: 80, step: 2, initial: DEFAULT_LAYOUT.chatShare };

const VIEWS = {
  board: BoardView,
  proofs: ProofsView,
  channels: ChannelsView,
  routines: RoutinesView,
};

function ChatAndWork({ project }: { project: Project }) {
  const { chatShare, workExpanded } = useLayout();
  return (
    <>
      <section
        className="chat"
        aria-label="Chat"
        style={{ width: `${chatShare}%` }}
        hidden={workExpanded}
      >
        <Boundary>
          <Chat key={project.path} project={project} />
        </Boundary>
      </section>
      {!workExpanded && (
        <Divider
          label="Width of the chat"
          value={chatShare}
          range={CHAT_RANGE}
          valueAt={(x, width) => (100 * x) / width}
          onChange={(chatShare) => useLayout.setState({ chatShare })}
        />
      )}
      <WorkColumn project={project} />
    </>
  );
}

export function Columns() {
  const { sidebarWidth, sidebarHidden, view } = useLayout();
  const project = useProjects((state) => state.project);
  const chat = useSessionId(project?.path);
  if (!project) return <Welcome />;
  const View = view !== "chat" && VIEWS[view];

  return (
    <div className="columns">
      {!sidebarHidden && (
        <>
          <Sidebar project={project} width={sidebarWidth} />
          <Divider
            label="Width of the sidebar"
            value={sidebarWidth}
            range={SIDEBAR_RANGE}
            valueAt={(x) => x}
            onChange={(sidebarWidth) => useLayout.setState({ sidebarWidth })}
          />
        </>
      )}
      <main className="main-area">
        <div className="main-columns">
          <LinkedFiles project={project.path} session={View ? undefined : chat}>
            {View ? (
              <Boundary key={view}>
                <View key={project.path} project={project} />
              </Boundary>
            ) : (
              <ChatAndWork project={project} />
            )}
          </LinkedFiles>
        </div>
        <TerminalDrawer project={project.path} />
      </main>
    </div>
  );
}
