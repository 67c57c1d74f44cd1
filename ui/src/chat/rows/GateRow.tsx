import { BadgeCheck } from "lucide-react";
import type { GateRun, Note } from "../../api/protocol";
import { FileLink, Terminal } from "../../components";
import { duration } from "../../lib/time";
import { GATE_OUTPUT } from "../../transcript/live";
import { useChat } from "../../transcript/store";
import type { Gate } from "../../transcript/transcript";
import { ExpandableLine } from "./ExpandableLine";

export function describeEnding({ ending, durationMs }: GateRun): string {
  return `${ending} · ${duration(durationMs)}`;
}

export function GateDetail({ run }: { run: GateRun }) {
  return (
    <>
      {run.problems.length > 0 && (
        <ul className="gate-problems small">
          {run.problems.map(({ file, line, message }, index) => (
            <li key={index}>
              <code className="bad">
                <FileLink isPath to={line ? `${file}:${line}` : file} />
              </code>{" "}
              {message}
            </li>
          ))}
        </ul>
      )}
      <Terminal label="Output" command={run.command} output={run.output} hasLinks />
    </>
  );
}

export function GateRow({ id, gate }: { id: string; gate: Gate }) {
  const { command, isHook, running, run } = gate;
  const live = useChat(({ streaming }) => (running ? streaming.outputs[GATE_OUTPUT] : undefined));
  const stopped: Note | undefined = running ? undefined : { text: "stopped", tone: "plain" };
  const verdict = `${isHook ? "A Stop hook" : "The gate"} ${run?.passed ? "passed" : "failed"}`;
  return (
    <ExpandableLine
      id={id}
      icon={BadgeCheck}
      busy={running}
      verb={run ? verdict : `Running ${isHook ? "a Stop hook" : "the gate"}`}
      subject={command}
      note={run ? { text: describeEnding(run), tone: run.passed ? "good" : "bad" } : stopped}
      openAtFirst={Boolean(live)}
    >
      {run ? (
        <GateDetail run={run} />
      ) : (
        <Terminal label="Output" command={command} output={live ?? ""} />
      )}
    </ExpandableLine>
  );
}
