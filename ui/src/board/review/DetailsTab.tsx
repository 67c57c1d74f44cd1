import type { Card, Project } from "../../api/protocol";
import { AttachmentChips } from "../../composer/Attachments";
import { count, dollars } from "../../lib/words";
import { Markdown } from "../../markdown/Markdown";
import { describeCost } from "../attempts/spending";
import { workerOf } from "../attempts/worker";

function factsOf(card: Card, project: Project) {
  const { labels, after, choices, scope, workspace, run } = card;
  const { agent, model, gate, maxSteps, maxCost } = choices;
  const budget = [maxSteps && count(maxSteps, "step"), maxCost && dollars(maxCost)];
  return Object.entries({
    Labels: labels.join(", "),
    "Depends on": after.map((number) => `#${number}`).join(", "),
    Agent: agent ?? project.agent,
    Model: model ?? project.model,
    Gate: (gate ?? project.gate) || "None",
    Budget: budget.filter(Boolean).join(", "),
    "May edit": scope.files.join("\n"),
    "Reads first": scope.context.join("\n"),
    "Never edits": scope.readOnly.join("\n"),
    Workspace: run.workspace ?? workspace,
    Branch: run.branch,
    "Target branch": run.baseBranch,
    Worktree: run.worktree,
    "App URL": run.url,
    "Dropped attempts": card.droppedAttempts
      ?.map(
        ({ letter, choice, spent }) =>
          `${letter.toUpperCase()}: ${workerOf(choice, project)}, ${describeCost([spent]) || "nothing spent"}`,
      )
      .join("\n"),
  }).filter(([, value]) => value);
}

export function DetailsTab({ project, card }: { project: Project; card: Card }) {
  return (
    <div className="panel-body stack" tabIndex={0}>
      <Markdown text={card.body || card.title} />
      <div className="attachments">
        <AttachmentChips attachments={card.attachments} project={project.path} />
      </div>
      <dl className="card-facts small">
        {factsOf(card, project).map(([name, value]) => (
          <div key={name}>
            <dt className="muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
