import { useEffect } from "react";
import type { ChangedFile, GitPlace, ReviewDiff } from "../api/protocol";
import { useRequest } from "../lib/useRequest";

const MAX_REMEMBERED = 100;

/** A row that scrolls back into view has its height at once. */
const remembered = new Map<string, ReviewDiff>();

/** The file's diff, which is asked for only while `isWanted`. */
export function useReviewDiff(place: GitPlace, file: ChangedFile, isWanted: boolean) {
  const key = JSON.stringify([place, file]);
  const { reply, failure, loading } = useRequest(
    "git.diff",
    isWanted ? { place, file } : undefined,
  );

  useEffect(() => {
    if (!reply || loading) return;
    remembered.set(key, reply);
    const [oldest] = remembered.keys();
    if (oldest && remembered.size > MAX_REMEMBERED) remembered.delete(oldest);
  }, [key, reply, loading]);
  return { shown: reply ?? remembered.get(key), failure };
}
