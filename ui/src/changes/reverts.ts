import { request } from "../api/client";
import type { ChangedFile, FileChange, GitPlace } from "../api/protocol";
import { createPersistedStore, withEntry } from "../shell/persisted";

const MAX_KEPT = 30;

export interface Revert {
  at: number;
  /** Such as "a hunk of src/app.ts". */
  subject: string;
  files: FileChange[];
}

const NO_REVERTS: Revert[] = [];

/** By workspace, the newest first. The content itself is in the checkpoints. */
const useAllReverts = createPersistedStore<{ byWorkspace: Record<string, Revert[]> }>("reverts", {
  byWorkspace: {},
});

export function useReverts(workspace: string): Revert[] {
  return useAllReverts(({ byWorkspace }) => byWorkspace[workspace] ?? NO_REVERTS);
}

function update(workspace: string, change: (reverts: Revert[]) => Revert[]) {
  useAllReverts.setState(({ byWorkspace }) => {
    const kept = change(byWorkspace[workspace] ?? NO_REVERTS).slice(0, MAX_KEPT);
    return { byWorkspace: withEntry(byWorkspace, workspace, kept.length > 0 ? kept : undefined) };
  });
}

export async function revert(workspace: string, place: GitPlace, file: ChangedFile, hunk?: string) {
  const files = await request("git.revert", { place, file, hunk });
  const subject = hunk ? `a hunk of ${file.path}` : file.path;
  if (files.length > 0) update(workspace, (all) => [{ at: Date.now(), subject, files }, ...all]);
}

export async function undoRevert(
  workspace: string,
  place: GitPlace,
  { at, subject, files }: Revert,
) {
  const { skipped } = await request("git.undoRevert", { place, reverted: files });
  if (skipped[0]) throw new Error(`The revert of ${subject} stays, since ${skipped[0].reason}.`);
  update(workspace, (all) => all.filter((other) => other.at !== at));
}
