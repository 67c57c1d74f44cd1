import { create } from "zustand";
import { chooseFolder, hasNativePicker, request, subscribe } from "../api/client";
import type {
  Job,
  Link,
  Project,
  RecentProject,
  ServiceStatus,
  SessionSummary,
  Update,
} from "../api/protocol";
import { moveDraft } from "../drafts/store";
import { toProblem, type Problem } from "../lib/problem";
import { showOverlay } from "../shell/overlay";

interface Projects {
  /** The first project has been opened, or there was none to open. */
  started: boolean;
  recent: RecentProject[];
  project?: Project;
  /** Why the project cannot be used now or, with none open, why none could be opened. */
  problem?: Problem;
  /** Absent until the list has loaded. */
  sessions?: SessionSummary[];
  jobs: Job[];
  /** A service that is not listed is stopped. */
  services: ServiceStatus[];
  /** The connections to the project's remote workspaces. */
  links: Link[];
}

export const useProjects = create<Projects>(() => ({
  started: false,
  recent: [],
  jobs: [],
  services: [],
  links: [],
}));

let unsubscribe: (() => void) | undefined;

function setProblem(error: unknown) {
  useProjects.setState({ problem: toProblem(error) });
}

function onUpdate(update: Update) {
  if (update.type === "sessions") useProjects.setState({ sessions: update.sessions });
  if (update.type === "jobs")
    useProjects.setState({ jobs: update.jobs, services: update.services });
  if (update.type === "links") showLinks(update.links);
}

function showLinks(links: Link[]) {
  const { project, links: before } = useProjects.getState();
  useProjects.setState({ links });
  const isUp = ({ location, state }: Link) =>
    location === project?.location && state.type === "connected";
  // A remote project's branch and services can be read only once it is connected.
  if (links.some(isUp) && !before.some(isUp)) void refreshProject();
}

function show(project: Project | undefined) {
  const before = useProjects.getState();
  const isAnother = project?.path !== before.project?.path;
  if (isAnother) {
    useProjects.setState({ project, sessions: undefined, jobs: [], services: [], links: [] });
  }
  useProjects.setState({ project, problem: undefined });
  // A problem may have ended the subscription.
  if (isAnother || before.problem) {
    unsubscribe?.();
    unsubscribe =
      project && subscribe({ type: "project", path: project.path }, onUpdate, 0, setProblem);
  }
}

async function loadRecent(): Promise<RecentProject[]> {
  const recent = await request("project.list", {});
  for (const { path, movedFrom } of recent) {
    if (movedFrom) moveDraft(movedFrom, path);
  }
  useProjects.setState({ recent });
  return recent;
}

export async function openProject(path: string): Promise<void> {
  show(await request("project.open", { path }));
  await loadRecent();
}

export async function openExample(): Promise<void> {
  show(await request("project.example", {}));
  await loadRecent();
}

export async function openFolder(): Promise<void> {
  if (!hasNativePicker) return showOverlay({ type: "folders" });
  const path = await chooseFolder();
  if (path) await openProject(path);
}

/** Gives a missing project's work to the folder that it has moved to, and opens that. */
export async function moveProject(from: string, to: string): Promise<void> {
  await request("project.move", { from, to });
  await openProject(to);
}

export async function locateProject(missing: string): Promise<void> {
  if (!hasNativePicker) return showOverlay({ type: "folders", missing });
  const path = await chooseFolder();
  if (path) await moveProject(missing, path);
}

export async function closeProject(path: string): Promise<void> {
  await request("project.close", { path });
  const { project } = useProjects.getState();
  if (!project || project.path === path) show(undefined);
  await loadRecent();
}

/** Without a fingerprint, trust is revoked. */
export async function trustProject(path: string, fingerprint?: string): Promise<void> {
  show(await request("project.trust", { path, fingerprint }));
}

/** Reads the project again, since its config, its branch or its folder may have changed. */
export async function refreshProject(): Promise<void> {
  const path = useProjects.getState().project?.path;
  if (!path) return;
  const isStillOpen = () => useProjects.getState().project?.path === path;
  try {
    const project = await request("project.get", { path });
    if (isStillOpen()) show(project);
  } catch (error) {
    // A broken connection has a notice of its own.
    if (isStillOpen() && toProblem(error).code !== "disconnected") setProblem(error);
  }
}

/** `onChosen` gets the path before the project is opened. */
export async function openFirstProject(onChosen?: (path: string) => void): Promise<void> {
  try {
    const [info, recent] = await Promise.all([request("app.info", {}), loadRecent()]);
    const path = info.startProject ?? recent[0]?.path;
    useProjects.setState({ problem: undefined });
    if (path) {
      onChosen?.(path);
      show(await request("project.open", { path }));
      loadRecent().catch(setProblem);
    }
  } catch (error) {
    setProblem(error);
  }
  useProjects.setState({ started: true });
}
