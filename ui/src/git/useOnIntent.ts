import { useEffect, useEffectEvent } from "react";
import { forgetIntent, useIntent, type Intent } from "./store";

/** Calls `act` once for each time that the user asks for `wanted`. */
export function useOnIntent(wanted: Intent, act: () => void, isReady = true) {
  const isAsked = useIntent(({ intent }) => intent === wanted) && isReady;
  const onAsked = useEffectEvent(act);
  useEffect(() => {
    if (!isAsked) return;
    forgetIntent();
    onAsked();
  }, [isAsked]);
}
