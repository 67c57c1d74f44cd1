import { ChevronsUpDown, FilePen, FolderOpen, FolderX, Leaf, Play } from "lucide-react";
import type { Project } from "../api/protocol";
import { Menu, MenuItem, MenuSeparator, reportError } from "../components";
import { openInEditor } from "../lib/editor";
import {
  closeProject,
  locateProject,
  openExample,
  openFolder,
  openProject,
  useProjects,
} from "../projects/store";
import { startTour } from "../sessions/store";
import { Logo } from "../shell/Logo";
import { closeShownProject } from "../terminal/closeShownProject";

const MAX_RECENT = 8;

export function ProjectMenu({ project }: { project: Project }) {
  const recent = useProjects((state) => state.recent).slice(0, MAX_RECENT);
  const missing = recent.filter(({ exists }) => !exists);
  const act = (action: () => Promise<void>) => () => void action().catch(reportError);
  const trigger = (
    <button
      className="list-button project-button row"
      aria-label={`Project: ${project.name}`}
      title={project.path}
    >
      <Logo size={24} />
      <span className="truncate grow">{project.name}</span>
      <ChevronsUpDown size={14} className="muted" />
    </button>
  );

  return (
    <Menu trigger={trigger}>
      {recent.map(({ path, name, exists }) => (
        <MenuItem
          key={path}
          detail={exists ? path : `${path} no longer exists`}
          checked={path === project.path}
          onSelect={act(() => (exists ? openProject(path) : locateProject(path)))}
        >
          {exists ? name : `Locate ${name}…`}
        </MenuItem>
      ))}
      {missing.map(({ path, name }) => (
        <MenuItem key={path} icon={FolderX} onSelect={act(() => closeProject(path))}>
          Forget {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={FolderOpen} onSelect={act(openFolder)}>
        Open a folder…
      </MenuItem>
      <MenuItem icon={Leaf} onSelect={act(openExample)}>
        Open the example
      </MenuItem>
      <MenuItem icon={Play} onSelect={act(startTour)}>
        Take the tour
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={FilePen} onSelect={act(() => openInEditor(project.path))}>
        Open in your editor
      </MenuItem>
      <MenuItem
        icon={FolderX}
        detail="Stops its agents, cards, routines, servers and terminals. Its chats are kept."
        onSelect={act(() => closeShownProject(project.path))}
      >
        Close {project.name}
      </MenuItem>
    </Menu>
  );
}
