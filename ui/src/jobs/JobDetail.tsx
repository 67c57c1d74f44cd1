import { Globe, Square } from "lucide-react";
import { request } from "../api/client";
import type { Job } from "../api/protocol";
import { Button, Notice, reportError, Terminal } from "../components";
import { useAction } from "../lib/useAction";
import { showTab } from "../shell/layout";
import { useJobOutput } from "./useJobOutput";
import type { JobScope } from "./workspace";

interface JobProps {
  place: JobScope;
  job: Job;
}

export function isRunning(job: Job): boolean {
  return job.state.type === "running";
}

export function OpenUrl({ place, url }: { place: JobScope; url: string }) {
  function open() {
    showTab("browser");
    request("browser.command", { ...place, command: { type: "open", url } }).catch(reportError);
  }
  return (
    <Button small icon={Globe} onClick={open}>
      Open {url}
    </Button>
  );
}

export function StopJob({ place, job, label }: JobProps & { label: string }) {
  const { run, busy } = useAction();
  const stop = () => request("job.kill", { ...place, job: job.id }).catch(reportError);
  return (
    <Button small icon={Square} busy={busy} onClick={() => run(stop)}>
      {label}
    </Button>
  );
}

export function JobLog({ place, job }: JobProps) {
  const { text, cut, problem } = useJobOutput(place, job.id, isRunning(job));
  return (
    <>
      {problem && <Notice tone="bad">{problem.message}</Notice>}
      {cut && <p className="muted small">Only the end of the output is shown.</p>}
      <Terminal label="Job output" command={job.command} output={text} />
    </>
  );
}

export function JobDetail({ place, job }: JobProps) {
  return (
    <div className="job-detail stack">
      {isRunning(job) && (
        <div className="row">
          {job.url && <OpenUrl place={place} url={job.url} />}
          <span className="grow" />
          <StopJob place={place} job={job} label="Stop the job" />
        </div>
      )}
      <JobLog place={place} job={job} />
    </div>
  );
}
