import { closeProject } from "../projects/store";
import { showOverlay } from "../shell/overlay";
import { runningPrograms } from "./store";

/** Asks first where a program runs in one of the project's terminals. */
export async function closeShownProject(path: string): Promise<void> {
  const programs = runningPrograms();
  if (programs.length > 0) return showOverlay({ type: "close_project", path, programs });
  await closeProject(path);
}
