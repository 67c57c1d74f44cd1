import { useEffect } from "react";
import type { Methods } from "../api/protocol";
import { onDiskChange } from "./diskChanged";
import { useRequest } from "./useRequest";

/**
 * Like `useRequest`, and asks again when the window gets the focus, and `pauseMs` after each answer
 * while it is in view.
 */
export function usePolled<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"] | undefined,
  version: string | number,
  pauseMs: number | undefined,
) {
  const result = useRequest(method, params, version);
  const { loading, reload } = result;
  const isWaiting = params !== undefined && !loading;

  useEffect(() => {
    if (!isWaiting || pauseMs === undefined) return;
    const timer = setInterval(() => document.hidden || reload(), pauseMs);
    return () => clearInterval(timer);
  }, [isWaiting, pauseMs, reload]);

  useEffect(() => (isWaiting ? onDiskChange(reload) : undefined), [isWaiting, reload]);
  return result;
}
