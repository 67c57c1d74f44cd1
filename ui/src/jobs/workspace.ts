import { useEffect, useState } from "react";
import { subscribe } from "../api/client";
import type { Job, ServiceStatus } from "../api/protocol";
import { useProjects } from "../projects/store";

/** Which workspace a request about a job means: a session's, or else the project's own. */
export interface JobScope {
  project: string;
  session?: string;
}

export interface WorkspaceJobs {
  jobs: Job[];
  services: ServiceStatus[];
}

const NONE: WorkspaceJobs = { jobs: [], services: [] };

/** A turn may move its session into a worktree, so the jobs are reloaded when `running` changes. */
export function useWorkspaceJobs(session: string | undefined, running: boolean): WorkspaceJobs {
  const jobs = useProjects((state) => state.jobs);
  const services = useProjects((state) => state.services);
  const [followed, setFollowed] = useState<WorkspaceJobs & { session: string }>();
  useEffect(() => {
    if (!session) return undefined;
    return subscribe({ type: "jobs", session }, (update) => {
      if (update.type === "jobs") setFollowed({ ...update, session });
    });
  }, [session, running]);
  if (!session) return { jobs, services };
  return followed?.session === session ? followed : NONE;
}
