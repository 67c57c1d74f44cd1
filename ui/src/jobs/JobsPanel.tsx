import { Play, SquareTerminal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { request } from "../api/client";
import type { JobState, Project, ServiceState } from "../api/protocol";
import { Badge, Button, EmptyState, reportError, type BadgeTone } from "../components";
import { age, useNow } from "../lib/time";
import { useAction } from "../lib/useAction";
import { JobDetail } from "./JobDetail";
import "./jobs.css";
import { ServiceDetail } from "./ServiceDetail";
import { isDown, liveServices, startLabel } from "./services";
import type { JobScope, WorkspaceJobs } from "./workspace";

const SERVICE_STATES: Record<ServiceState["type"], { tone: BadgeTone; text: string }> = {
  stopped: { tone: "plain", text: "stopped" },
  setting_up: { tone: "waiting", text: "setting up" },
  starting: { tone: "waiting", text: "starting" },
  running: { tone: "accent", text: "running" },
  external: { tone: "accent", text: "running elsewhere" },
  failed: { tone: "bad", text: "failed" },
};

function JobBadge({ state }: { state: JobState }) {
  if (state.type === "running") return <Badge tone="accent">running</Badge>;
  if (state.type === "killed") return <Badge>stopped</Badge>;
  return <Badge tone={state.code === 0 ? "good" : "bad"}>exit {state.code}</Badge>;
}

function StartServices({ project, place }: { project: Project; place: JobScope }) {
  const { run, busy } = useAction();
  const start = () => request("job.dev", place).catch(reportError);
  return (
    <Button icon={Play} busy={busy} onClick={() => run(start)}>
      {startLabel(project)}
    </Button>
  );
}

interface RowProps {
  isShown: boolean;
  onChoose: () => void;
  children: ReactNode;
}

function Row({ isShown, onChoose, children }: RowProps) {
  return (
    <li>
      <button className="list-button row" aria-current={isShown} onClick={onChoose}>
        {children}
      </button>
    </li>
  );
}

interface JobsPanelProps {
  project: Project;
  session: string | undefined;
  workspace: WorkspaceJobs;
}

export function JobsPanel({ project, session, workspace }: JobsPanelProps) {
  const { jobs } = workspace;
  const place = { project: project.path, session };
  const [chosen, setChosen] = useState<{ service?: string; job?: string }>({});
  const now = useNow();
  const services = liveServices(project, workspace.services);
  const newestFirst = jobs.toSorted((a, b) => b.started - a.started);
  const others = newestFirst.filter(({ id }) => !services.some(({ runs }) => runs.includes(id)));

  const chosenService = services.find(({ name }) => name === chosen.service);
  const wantedJob = jobs.find(({ id }) => id === chosen.job) ?? newestFirst[0];
  const shownJob = chosenService ? undefined : others.find((job) => job === wantedJob);
  const shownService = shownJob
    ? undefined
    : (chosenService ?? services.find(({ job }) => job === wantedJob?.id) ?? services[0]);

  if (!shownJob && !shownService) {
    return (
      <EmptyState icon={SquareTerminal} title="No jobs">
        The project’s services and the agent’s background commands run here, until you stop them or
        close the project.
      </EmptyState>
    );
  }
  return (
    <>
      {services.length > 1 && services.some(isDown) && (
        <div className="panel-bar row">
          <StartServices project={project} place={place} />
        </div>
      )}
      <ul className="jobs">
        {services.map(({ name, command, port, state }) => (
          <Row
            key={`service ${name}`}
            isShown={name === shownService?.name}
            onChoose={() => setChosen({ service: name })}
          >
            <strong className="service-name truncate">{name}</strong>
            <code className="truncate grow">{command}</code>
            {port !== null && <span className="service-port muted small">port {port}</span>}
            <Badge tone={SERVICE_STATES[state.type].tone}>{SERVICE_STATES[state.type].text}</Badge>
          </Row>
        ))}
        {others.map((job) => (
          <Row key={job.id} isShown={job === shownJob} onChoose={() => setChosen({ job: job.id })}>
            <code className="truncate grow">{job.command}</code>
            <span className="muted small">{age(job.started, now)}</span>
            <JobBadge state={job.state} />
          </Row>
        ))}
      </ul>
      {shownJob && <JobDetail key={shownJob.id} place={place} job={shownJob} />}
      {shownService && (
        <ServiceDetail
          key={shownService.name}
          project={project}
          place={place}
          service={shownService}
          job={jobs.find(({ id }) => id === shownService.job)}
        />
      )}
    </>
  );
}
