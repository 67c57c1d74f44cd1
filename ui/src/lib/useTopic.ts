import { useEffect, useState } from "react";
import { subscribe } from "../api/client";
import type { Update } from "../api/protocol";
import type { Problem } from "./problem";

type UpdateOf<Type> = Extract<Update, { type: Type }>;

interface Followed<Type> {
  update?: UpdateOf<Type>;
  problem?: Problem;
}

/** The newest update of a topic whose every update holds its whole state. */
export function useTopic<Type extends Update["type"]>(
  topic: "bisect" | "channels" | "routines",
  project: string,
  type: Type,
): Followed<Type> {
  const [followed, setFollowed] = useState<Followed<Type>>({});
  useEffect(() => {
    const onUpdate = (update: Update) => {
      if (update.type === type) setFollowed({ update: update as UpdateOf<Type> });
    };
    return subscribe({ type: topic, project }, onUpdate, 0, (problem) => setFollowed({ problem }));
  }, [topic, project, type]);
  return followed;
}
