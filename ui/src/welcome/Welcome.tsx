import { Folder, FolderOpen, Leaf, Play, X, type LucideIcon } from "lucide-react";
import type { RecentProject } from "../api/protocol";
import { Button, IconButton, Notice, reportError, Spinner } from "../components";
import { useAction } from "../lib/useAction";
import { Providers } from "../models/Providers";
import { ImportOffer } from "../projects/ImportOffer";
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
import "./welcome.css";

interface ChoiceProps {
  icon: LucideIcon;
  title: string;
  action: () => Promise<void>;
  children: string;
}

function Choice({ icon: Icon, title, action, children }: ChoiceProps) {
  const { run, busy } = useAction();
  return (
    <button
      className="welcome-choice"
      disabled={busy}
      onClick={() => run(() => action().catch(reportError))}
    >
      {busy ? <Spinner size={20} /> : <Icon size={20} />}
      <strong>{title}</strong> <span className="muted small">{children}</span>
    </button>
  );
}

function Recent({ project: { path, name, exists } }: { project: RecentProject }) {
  return (
    <li className="row">
      <button
        className="list-button row"
        disabled={!exists}
        onClick={() => void openProject(path).catch(reportError)}
      >
        <Folder size={15} className="muted" />
        <span className="sidebar-label">{name}</span>
        <span className="truncate muted small">{exists ? path : `${path} no longer exists`}</span>
      </button>
      {!exists && (
        <Button small onClick={() => void locateProject(path).catch(reportError)}>
          Locate…
        </Button>
      )}
      <IconButton
        icon={X}
        label={`Forget ${name}`}
        onClick={() => void closeProject(path).catch(reportError)}
      />
    </li>
  );
}

/** The window with no project open, as on the first run. */
export function Welcome() {
  const recent = useProjects((state) => state.recent);
  const problem = useProjects((state) => state.problem);
  return (
    <main className="welcome">
      <div className="stack roomy">
        <header className="welcome-header">
          <Logo size={64} />
          <h1>Welcome to Porthole</h1>
          <p className="muted">A coding agent that you can watch, in a browser that you share.</p>
        </header>
        {problem && <Notice tone="bad">{problem.message}</Notice>}
        <div className="welcome-choices">
          <Choice icon={FolderOpen} title="Open a folder" action={openFolder}>
            Work on a project of your own.
          </Choice>
          <Choice icon={Leaf} title="Open the example" action={openExample}>
            A small tea shop with a real bug in its cart.
          </Choice>
          <Choice icon={Play} title="Take the tour" action={startTour}>
            Watch that bug get fixed. Needs no model: replies are played from a file.
          </Choice>
        </div>
        <ImportOffer />
        {recent.length > 0 && (
          <section className="stack">
            <h2>Recent projects</h2>
            <ul>
              {recent.map((project) => (
                <Recent key={project.path} project={project} />
              ))}
            </ul>
          </section>
        )}
        <section className="stack">
          <h2>Your model</h2>
          <Providers />
        </section>
      </div>
    </main>
  );
}
