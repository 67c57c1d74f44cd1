import { useEffect } from "react";
import type { Methods } from "../api/protocol";
import { useRequest } from "./useRequest";

/** Like `useRequest`, and asks again `pauseMs` after each answer while the window is in view. */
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
    addEventListener("focus", reload);
    return () => {
      clearInterval(timer);
      removeEventListener("focus", reload);
    };
  }, [isWaiting, pauseMs, reload]);
  return result;
}
