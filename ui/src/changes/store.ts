import { useEffect } from "react";
import { useRequest } from "../lib/useRequest";
import { createPersistedStore, withEntry } from "../shell/persisted";
import { useChat } from "../transcript/store";
import type { Comment } from "./comments";

const REFRESH_MS = 3000;

const NO_COMMENTS: Comment[] = [];

/** By the id of the session or the card whose changes they are about. */
const useAllComments = createPersistedStore<{ byOwner: Record<string, Comment[]> }>("comments", {
  byOwner: {},
});

export function useComments(owner: string): Comment[] {
  return useAllComments(({ byOwner }) => byOwner[owner] ?? NO_COMMENTS);
}

export function updateComments(owner: string, change: (comments: Comment[]) => Comment[]) {
  useAllComments.setState(({ byOwner }) => {
    const comments = change(byOwner[owner] ?? NO_COMMENTS);
    return { byOwner: withEntry(byOwner, owner, comments.length > 0 ? comments : undefined) };
  });
}

/** What the shown session has changed. Jobs and editors write unannounced, so it is polled while in view. */
export function useChanges(visible: boolean) {
  const session = useChat((chat) => chat.session);
  const version = useChat(({ transcript }) => transcript.filesVersion);
  const params = session && version > 0 ? { session } : undefined;
  const changes = useRequest("changes.list", params, `${version} ${visible}`);
  const { loading, reload, reply } = changes;
  const isPolled = visible && !loading && reply !== undefined;

  useEffect(() => {
    if (!isPolled) return;
    const timer = setInterval(() => document.hidden || reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [isPolled, reload]);
  return { session, ...changes };
}
