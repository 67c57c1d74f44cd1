import { request } from "../api/client";
import type { ChangedFile, GitPlace, Hunk } from "../api/protocol";
import { reportError } from "../components";
import { signOf } from "../diff/sign";
import { refreshChanges } from "../git/store";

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

function changeOf({ lines }: Hunk): string {
  const changed = lines.filter((line) => signOf(line) !== " ");
  const place = lines.find((line) => line.new !== null)?.new;
  return JSON.stringify([place, changed.map((line) => [line.new, line.text])]);
}

/** Stages a file or a hunk as another scope shows it, where git has the same change unstaged. */
export async function stageSame(place: GitPlace, path: string, hunk?: Hunk) {
  const files = await request("git.files", { place, scope: "uncommitted" });
  const file = files.find((it) => it.path === path && it.comparison === "unstaged");
  if (!file) throw new Error(`${path} has nothing to stage: it is staged, committed or ignored.`);
  if (!hunk) return request("git.stage", { place, paths: [path] });

  const { diff, hunkIds } = await request("git.diff", { place, file });
  const id = hunkIds[diff.hunks.findIndex((other) => changeOf(other) === changeOf(hunk))];
  if (!id) {
    throw new Error("That hunk is staged already, or mixed with other changes. See Uncommitted.");
  }
  return request("git.stage", { place, paths: [path], hunk: id });
}
