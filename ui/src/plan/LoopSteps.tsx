import { Check, Repeat } from "lucide-react";
import type { LoopRun } from "../api/protocol";
import { useChat } from "../transcript/store";
import "./plan.css";

const ENDINGS = {
  running: "",
  done: "done",
  left: "ended early",
  exhausted: "exceeded its limit",
};

function stateOf({ status, current, visits }: LoopRun, index: number) {
  if (status.type === "running" && index === current) return "current";
  const isBehind = index < current || status.type === "done";
  return isBehind && visits[index] ? "done" : "ahead";
}

/** Where the chat is in its loop, above the composer. */
export function LoopSteps() {
  const run = useChat(({ transcript }) => transcript.loop);
  if (!run) return null;
  return (
    <div className="loop-steps row wrap" role="group" aria-label={`Loop ${run.name}`}>
      <Repeat size={14} />
      <span>{run.name}</span>
      <ol className="row wrap grow">
        {run.steps.map(({ name, prompt }, index) => {
          const state = stateOf(run, index);
          const visits = run.visits[index] ?? 0;
          return (
            <li
              key={name}
              className={state === "current" ? "badge badge-accent" : "badge"}
              aria-current={state === "current" ? "step" : undefined}
              title={prompt}
            >
              {state === "done" && <Check size={12} role="img" aria-label="Done" />}
              {visits > 1 ? `${name} ×${visits}` : name}
            </li>
          );
        })}
      </ol>
      {ENDINGS[run.status.type]}
    </div>
  );
}
