import type { ChangedFile } from "../api/protocol";
import { reportError } from "../components";
import { refreshChanges } from "./store";

/** Changes the files or the index, and then shows them as they are, also after a refusal. */
export function edit(action: () => Promise<unknown>) {
  void action().catch(reportError).finally(refreshChanges);
}

/** What "all" stands for: a secret file that git does not have yet is only ever staged by itself. */
export function stageable(files: ChangedFile[]): string[] {
  const isLeftOut = ({ isSecret, isUntracked, path }: ChangedFile) =>
    (isSecret && isUntracked) || path.endsWith("/");
  const unstaged = files.filter((file) => file.comparison === "unstaged" && !isLeftOut(file));
  return unstaged.map(({ path }) => path);
}

/** The staged files that have changed since, which a commit takes as they were staged. */
export function changedSinceStaging(files: ChangedFile[]): string[] {
  const staged = new Set(files.filter((it) => it.comparison === "staged").map((it) => it.path));
  return stageable(files).filter((path) => staged.has(path));
}
