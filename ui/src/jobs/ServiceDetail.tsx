import { Play, RotateCw } from "lucide-react";
import { request } from "../api/client";
import type { Job, Project } from "../api/protocol";
import { Button, Notice } from "../components";
import { useAction } from "../lib/useAction";
import { AppCommands } from "./AppCommands";
import { isRunning, JobLog, OpenUrl, StopJob } from "./JobDetail";
import { isStarting, urlOf, type LiveService } from "./services";
import type { JobScope } from "./workspace";

interface ServiceDetailProps {
  project: Project;
  place: JobScope;
  service: LiveService;
  job: Job | undefined;
}

export function ServiceDetail({ project, place, service, job }: ServiceDetailProps) {
  const { name, state } = service;
  const { run, busy, failure } = useAction();
  const restart = () => run(() => request("service.restart", { ...place, name }));
  const url = urlOf(state);
  const runs = job !== undefined && isRunning(job);
  const trouble = state.type === "failed" ? state.message : !runs && failure?.message;

  return (
    <div className="job-detail stack">
      <div className="row wrap">
        {url && <OpenUrl place={place} url={url} />}
        <span className="grow" />
        <Button
          small
          icon={runs ? RotateCw : Play}
          busy={busy || isStarting(service)}
          onClick={restart}
        >
          {runs ? "Restart" : "Start"} {name}
        </Button>
        {runs && <StopJob place={place} job={job} label={`Stop ${name}`} />}
      </div>
      {/* The last lines that a message quotes are in the log below. */}
      {trouble && (
        <Notice tone="bad">{job ? trouble.split(" Its last lines:")[0] : trouble}</Notice>
      )}
      {state.type === "external" && (
        <Notice>
          Another server is already using its port, and is used instead. Stop that one to run it
          here.
        </Notice>
      )}
      {job ? <JobLog key={job.id} place={place} job={job} /> : <AppCommands project={project} />}
    </div>
  );
}
