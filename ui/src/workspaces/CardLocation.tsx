import type { Card } from "../api/protocol";
import { useProjects } from "../projects/store";
import { LocationBadge } from "./Location";

/** Shows where a card runs or will run. Renders nothing in a project that has only this machine. */
export function CardLocation({ card }: { card: Card }) {
  const workspaces = useProjects(({ project }) => project?.workspaces) ?? [];
  const { run } = card;
  // A card that started with no worktree works where the chats do.
  const begun = run.branch ? "local" : run.session && "default";
  const name = run.workspace ?? begun ?? card.workspace;
  if (!name || (workspaces.length === 0 && !run.workspace)) return null;
  const known = workspaces.find((workspace) => workspace.name === name);
  const isHere = name === "local" || (name === "default" && !known);
  return <LocationBadge location={known ? known.location : isHere ? null : name} />;
}
