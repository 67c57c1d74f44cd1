import { useMemo, type ReactNode } from "react";
import { request } from "../api/client";
import { FileLinksContext, type FileLinks } from "../components";
import { openFile } from "../shell/openFile";
import { useChat } from "../transcript/store";
import type { Scope } from "./workingCopy";

/** A streaming reply makes a new name with each few letters, so requests keep this far apart. */
const THROTTLE_MS = 150;
const BATCH_SIZE = 200;
const REMEMBER_MS = 30_000;

type Answer = (path: string | null) => void;

function linksOf(scope: Scope): FileLinks {
  const known = new Map<string, Promise<string | null>>();
  const waiting: { name: string; answer: Answer }[] = [];
  let askedAt = -Infinity;

  async function ask() {
    askedAt = performance.now();
    const batch = waiting.splice(0, BATCH_SIZE);
    if (waiting.length > 0) void ask();
    const names = batch.map(({ name }) => name);
    // A name that cannot be checked stays plain text.
    const paths = await request("file.resolve", { ...scope, names }).catch(() => []);
    batch.forEach(({ answer }, index) => answer(paths[index] ?? null));
    setTimeout(() => names.forEach((name) => known.delete(name)), REMEMBER_MS);
  }

  function lookUp(name: string): Promise<string | null> {
    const delay = Math.max(0, askedAt + THROTTLE_MS - performance.now());
    if (waiting.length === 0) setTimeout(() => void ask(), delay);
    const path = new Promise<string | null>((answer) => waiting.push({ name, answer }));
    known.set(name, path);
    return path;
  }

  return {
    resolve: (name) => known.get(name) ?? lookUp(name),
    open: (place) => openFile({ ...place, session: scope.session ?? null }),
  };
}

/** Makes links of the file names within it, in the workspace of `session`. */
export function LinkedFiles({ project, session, children }: Scope & { children: ReactNode }) {
  const version = useChat(({ transcript }) => transcript.filesVersion);
  // eslint-disable-next-line react-hooks/exhaustive-deps -- A new version may have other files.
  const links = useMemo(() => linksOf({ project, session }), [project, session, version]);
  return <FileLinksContext value={links}>{children}</FileLinksContext>;
}
