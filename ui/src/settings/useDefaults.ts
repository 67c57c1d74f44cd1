import type { SetDefaults } from "../api/protocol";
import { useAction } from "../lib/useAction";
import { useRequest } from "../lib/useRequest";
import { setDefaults } from "../models/store";

/** The user's own defaults, which a project can override. They are read again with `version`. */
export function useDefaults(version: string) {
  const { reply: defaults, reload } = useRequest("settings.getDefaults", {}, version);
  const { run, failure } = useAction();
  const change = (changed: SetDefaults) => run(() => setDefaults(changed).then(reload));
  return { defaults, change, failure };
}
