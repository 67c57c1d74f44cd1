import { useCallback, useEffect, useState } from "react";
import { request } from "../api/client";
import type { Methods } from "../api/protocol";
import { toProblem, type Problem } from "./problem";

interface Settled<Reply> {
  key: string;
  reply?: Reply;
  failure?: Problem;
}

/**
 * Sends a request that changes nothing, and again when its parameters or `version` change.
 * The last reply stays while the next one loads. Without parameters, nothing is sent.
 */
export function useRequest<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"] | undefined,
  version: string | number = 0,
) {
  const [settled, setSettled] = useState<Settled<Methods[M]["reply"]>>();
  const [reloads, setReloads] = useState(0);
  // The parameters are compared as text, since callers make a new object on each render.
  const json = params && JSON.stringify(params);
  const key = `${json} ${version} ${reloads}`;

  useEffect(() => {
    if (!json) return;
    let isCurrent = true;
    request(method, JSON.parse(json) as Methods[M]["params"]).then(
      (reply) => isCurrent && setSettled({ key, reply }),
      (error: unknown) => isCurrent && setSettled({ key, failure: toProblem(error) }),
    );
    return () => {
      isCurrent = false;
    };
  }, [method, json, key]);

  const reload = useCallback(() => setReloads((count) => count + 1), []);
  const shown = json ? settled : undefined;
  const loading = Boolean(json) && settled?.key !== key;
  return { reply: shown?.reply, failure: shown?.failure, loading, reload };
}
