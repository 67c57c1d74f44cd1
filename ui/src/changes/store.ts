import type { GitPlace } from "../api/protocol";
import { REFRESH_MS, useDiskVersion, type Git } from "../git/store";
import { usePolled } from "../lib/usePolled";
import { createPersistedStore, withEntry } from "../shell/persisted";
import { useChat } from "../transcript/store";
import { isOn, type Comment } from "./comments";

/** What the rows of Changes act on. */
export interface Review {
  place: GitPlace;
  /** Absent outside a repository. */
  git?: Git;
  /** The key of its comments. */
  owner: string;
  /** The key of its reverts. */
  workspace: string;
}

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

/** A line has one comment, and so has a file. */
export function addComment(owner: string, comment: Comment) {
  const isThere = (other: Comment) => isOn(other, comment.path, comment.line);
  updateComments(owner, (all) => (all.some(isThere) ? all : [...all, comment]));
}

/** What the shown session has changed. It is polled while in view. */
export function useChanges(project: string, visible: boolean) {
  const session = useChat((chat) => chat.session);
  const hasChanged = useChat(({ transcript }) => transcript.filesVersion > 0);
  const params =
    session && hasChanged ? { place: { project, session }, scope: "chat" as const } : undefined;
  const version = `${useDiskVersion()} ${visible}`;
  return { session, ...usePolled("git.files", params, version, visible ? REFRESH_MS : undefined) };
}
