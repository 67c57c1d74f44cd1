import { Globe, Play } from "lucide-react";
import { useEffect } from "react";
import { request } from "../api/client";
import type { Job, Project } from "../api/protocol";
import { Button, EmptyState, Notice } from "../components";
import { AppCommands } from "../jobs/AppCommands";
import { isDown, isStarting, startLabel, urlOf, liveServices } from "../jobs/services";
import { useAction } from "../lib/useAction";
import { refreshProject, useProjects } from "../projects/store";
import { send } from "./commands";
import { addressLabel } from "./labels";

export function StartView({ project, jobs }: { project: Project | undefined; jobs: Job[] }) {
  const services = useProjects((state) => state.services);
  // The commands come from files that may have changed while a page was shown.
  useEffect(() => void refreshProject(), []);
  const otherServers = jobs.filter(
    ({ id, state }) => state.type === "running" && !services.some(({ job }) => job === id),
  );
  const hasServices = project !== undefined && project.services.length > 0;
  const actions = (
    <>
      {hasServices && <DevServer project={project} />}
      {otherServers.map(({ id, url }) => url && <OpenButton key={id} url={url} />)}
    </>
  );
  return (
    <EmptyState icon={Globe} title="One browser for you and the agent" actions={actions}>
      {hasServices ? (
        <>
          Run this project to see it here, or type an address above.
          <AppCommands project={project} />
        </>
      ) : (
        <>
          Type an address above. To start a project with one click, set <code>dev</code> in{" "}
          <code>porthole.json</code>.
        </>
      )}
    </EmptyState>
  );
}

function OpenButton({ url }: { url: string }) {
  return (
    <Button icon={Globe} onClick={() => send({ type: "open", url })}>
      Open {addressLabel(url)}
    </Button>
  );
}

/** Starts the project's services. The engine opens the front page once they are ready. */
export function DevServer({ project }: { project: Project }) {
  const { run, busy, failure } = useAction();
  const services = liveServices(
    project,
    useProjects((state) => state.services),
  );
  const front = services.find(({ isFront }) => isFront);
  const url = front && urlOf(front.state);
  const starting = services.filter(isStarting);
  const troubles = services.flatMap(({ state }) => (state.type === "failed" ? state.message : []));
  const trouble = [...new Set(troubles)].join("\n\n") || failure?.message;

  if (starting.length > 0) {
    const jobs = starting.flatMap(({ state, job }) => (state.type === "starting" && job) || []);
    const kill = (job: string) => request("job.kill", { project: project.path, job });
    const stop = () => run(() => Promise.all(jobs.map(kill)));
    return (
      <>
        <Button busy>
          {jobs.length > 0
            ? `Waiting for ${starting.map(({ name }) => name).join(", ")}…`
            : "Setting up the project…"}
        </Button>
        {jobs.length > 0 && <Button onClick={stop}>Stop</Button>}
      </>
    );
  }
  const start = () => run(() => request("job.dev", { project: project.path }));
  return (
    <>
      {url && <OpenButton url={url} />}
      {(!url || services.some(isDown)) && (
        <Button variant="primary" icon={Play} busy={busy} onClick={start}>
          {startLabel(project)}
        </Button>
      )}
      {trouble && (
        <div className="service-trouble">
          <Notice tone="bad">{trouble}</Notice>
        </div>
      )}
    </>
  );
}
