import { MessagesSquare } from "lucide-react";
import type { Card, Project } from "../../api/protocol";
import { Conversation } from "../../chat/Chat";
import { EmptyState } from "../../components";
import { useWatchedSession } from "../../transcript/store";

export function ChatTab({ project, card }: { project: Project; card: Card }) {
  const { session } = card.run;
  useWatchedSession(session ?? undefined);
  if (session) return <Conversation key={session} project={project} session={session} />;
  return (
    <EmptyState icon={MessagesSquare} title="Not started">
      Once the card runs, all that its agent does is shown here.
    </EmptyState>
  );
}
