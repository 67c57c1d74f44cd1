import { Clapperboard } from "lucide-react";
import { useEffect } from "react";
import type { Project } from "../api/protocol";
import { Loading, Notice } from "../components";
import { Composer } from "../composer/Composer";
import { ProjectAsks } from "../inbox/ProjectAsks";
import { CurrentStep } from "../plan/CurrentStep";
import { LoopSteps } from "../plan/LoopSteps";
import { ProjectNotices } from "../projects/ProjectNotices";
import { refreshProject } from "../projects/store";
import { useSession, useSessionId } from "../sessions/store";
import { ProblemNotice } from "../shell/ProblemNotice";
import { useChat, useFollowedSession } from "../transcript/store";
import { LinkNotice, useLocation } from "../workspaces/Location";
import "./chat.css";
import { ChatHeader } from "./ChatHeader";
import { NewChat } from "./NewChat";
import { TranscriptView } from "./TranscriptView";

export function Conversation({ project, session }: { project: Project; session: string }) {
  const isLoaded = useChat((chat) => chat.session === session);
  const problem = useChat((chat) => chat.problem);
  if (isLoaded) return <TranscriptView project={project} session={session} />;
  return (
    <div className="empty-state">
      {problem ? <ProblemNotice problem={problem} /> : <Loading>Opening the chat…</Loading>}
    </div>
  );
}

export function Chat({ project }: { project: Project }) {
  const id = useSessionId(project.path);
  const session = useSession(project.path);
  const running = useChat(({ transcript }) => transcript.running);
  const location = useLocation(project, id);
  useFollowedSession(project.path, id);

  // A turn may have changed the branch, the config or the services.
  useEffect(() => (running ? () => void refreshProject() : undefined), [running]);

  return (
    <>
      <ChatHeader
        project={project}
        title={id ? (session?.title ?? "Chat") : "New chat"}
        location={location}
      />
      <div className="chat-notices chat-column stack">
        <ProjectNotices project={project} />
        <LinkNotice location={location} />
        {session?.tour && (
          <Notice icon={Clapperboard}>
            <strong>This is a tour.</strong> The model’s replies are played from a file. The
            commands, the browser and the edit are real, in a copy of the example.
          </Notice>
        )}
      </div>
      {id ? (
        <Conversation key={id} project={project} session={id} />
      ) : (
        <NewChat project={project} />
      )}
      <div className="chat-footer chat-column stack">
        <div className="chat-footer-notices stack">
          <ProjectAsks project={project.path} />
          <LoopSteps />
          <CurrentStep />
        </div>
        <Composer project={project} />
      </div>
      <span className="visually-hidden" role="status">
        {running ? "The agent is working" : "The agent is idle"}
      </span>
    </>
  );
}
