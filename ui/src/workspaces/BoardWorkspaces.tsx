import type { Board } from "../api/protocol";
import { CheckField } from "../components";
import { useProjects } from "../projects/store";

interface BoardWorkspacesProps {
  board: Board;
  onChange: (workspaces: string[]) => void;
}

/** The workspaces over which a board spreads its cards. */
export function BoardWorkspaces({ board, onChange }: BoardWorkspacesProps) {
  const known = useProjects(({ project }) => project?.workspaces) ?? [];
  if (known.length === 0 && board.workspaces.length === 0) return null;
  const gone = board.workspaces.filter((name) => !known.some((it) => it.name === name));
  const all = [...known, ...gone.map((name) => ({ name, location: "no longer in the config" }))];
  function choose(name: string, isChosen: boolean) {
    const others = board.workspaces.filter((other) => other !== name && !gone.includes(other));
    onChange(isChosen ? [...others, name] : others);
  }
  return (
    <>
      <h3>Workspaces</h3>
      {all.map(({ name, location }) => (
        <CheckField
          key={name}
          label={`${name} (${location ?? "this machine"})`}
          checked={board.workspaces.includes(name)}
          onChange={(isChosen) => choose(name, isChosen)}
        />
      ))}
      <p className="muted small">
        A card with no workspace starts in the least busy of these. With none ticked, it starts
        where the chats work.
      </p>
    </>
  );
}
