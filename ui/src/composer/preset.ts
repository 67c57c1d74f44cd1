import { request } from "../api/client";
import type { Preset, Project } from "../api/protocol";
import { reportError } from "../components";
import { choose } from "../drafts/store";

/** A stricter preset applies at once to a running turn. A looser one waits for the next turn. */
export function choosePreset(project: Project, draftKey: string, preset: Preset) {
  choose(draftKey, { preset });
  if (draftKey === project.path) return;
  request("session.tighten", { session: draftKey, preset }).catch(reportError);
}
