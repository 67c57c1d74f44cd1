import type { Trace } from "../api/protocol";
import { useProjects } from "../projects/store";
import { TraceView } from "./causes/TraceView";

export function ChatTrace({ trace }: { trace: Trace }) {
  const project = useProjects((projects) => projects.project?.path);
  return project !== undefined && <TraceView project={project} trace={trace} />;
}
