import { createPersistedStore, withEntry } from "../shell/persisted";

export interface CommitDraft {
  message: string;
  /** A proposal that came while there was a message, or the message that a proposal replaced. */
  other?: { text: string; isTyped: boolean };
}

export interface PullRequestText {
  title?: string;
  body?: string;
}

interface Drafts {
  /** By checkout. */
  commits: Record<string, CommitDraft>;
  /** By checkout and branch. Only what the user has edited is here. */
  pullRequests: Record<string, PullRequestText>;
}

const NO_MESSAGE: CommitDraft = { message: "" };

const useDrafts = createPersistedStore<Drafts>("git-drafts", { commits: {}, pullRequests: {} });

export function useCommitDraft(checkout: string): CommitDraft {
  return useDrafts(({ commits }) => commits[checkout] ?? NO_MESSAGE);
}

export function updateCommitDraft(checkout: string, change: (draft: CommitDraft) => CommitDraft) {
  useDrafts.setState(({ commits }) => {
    const draft = change(commits[checkout] ?? NO_MESSAGE);
    const isEmpty = draft.message === "" && !draft.other;
    return { commits: withEntry(commits, checkout, isEmpty ? undefined : draft) };
  });
}

export function usePullRequestText(key: string): PullRequestText | undefined {
  return useDrafts(({ pullRequests }) => pullRequests[key]);
}

export function setPullRequestText(key: string, text: PullRequestText | undefined) {
  useDrafts.setState(({ pullRequests }) => ({ pullRequests: withEntry(pullRequests, key, text) }));
}
