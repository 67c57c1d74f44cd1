import { request } from "../api/client";
import type { GitPlace, Hunk } from "../api/protocol";
import { signOf } from "../diff/sign";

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
