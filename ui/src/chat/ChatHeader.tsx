import { GitBranch } from "lucide-react";
import type { Project } from "../api/protocol";
import { dollars } from "../lib/words";
import { ShowSidebarButton } from "../shell/ShowSidebarButton";
import { useChat } from "../transcript/store";
import { describeSpent } from "../transcript/usage";
import { LocationBadge, type Location } from "../workspaces/Location";

const NEARLY_FULL_PERCENT = 85;

function Usage() {
  const { tokens, turn, spent } = useChat((chat) => chat.transcript);
  const isPartial = useChat(({ backlog }) => backlog === "missing");
  if (isPartial || !turn?.context || tokens === 0) return null;
  const percent = Math.min(100, Math.ceil((100 * tokens) / turn.context));
  const exact = `${tokens.toLocaleString("en")} of ${turn.context.toLocaleString("en")} tokens`;
  return (
    <span className="usage small muted" title={`${exact}\nThe whole chat: ${describeSpent(spent)}`}>
      <span className={percent >= NEARLY_FULL_PERCENT ? "bad" : undefined}>
        {percent}% of context
      </span>
      {spent.cost ? ` · ${dollars(spent.cost)}` : ""}
    </span>
  );
}

interface ChatHeaderProps {
  project: Project;
  title: string;
  location: Location;
}

export function ChatHeader({ project, title, location }: ChatHeaderProps) {
  return (
    <header className="bar row">
      <ShowSidebarButton />
      <h1 className="truncate grow" title={title}>
        {title}
      </h1>
      <LocationBadge location={location} />
      {project.branch && (
        <span className="badge branch" title={`On the branch ${project.branch}`}>
          <GitBranch size={12} />
          <span className="truncate">{project.branch}</span>
        </span>
      )}
      <Usage />
    </header>
  );
}
