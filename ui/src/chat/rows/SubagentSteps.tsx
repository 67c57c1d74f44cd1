import { useEffect, useMemo, useState } from "react";
import { subscribe } from "../../api/client";
import type { Record as LogRecord, Update } from "../../api/protocol";
import { Markdown } from "../../markdown/Markdown";
import { foldTranscript, type Entry, type Subagent } from "../../transcript/transcript";
import { CallRow } from "./CallRow";

function useRecords(session: string) {
  const [records, setRecords] = useState<LogRecord[]>([]);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    let all: LogRecord[] = [];
    function onUpdate(update: Update) {
      if (update.type !== "records") return;
      all = all.concat(update.records);
      setRecords(all);
    }
    const topic = { type: "session", id: session } as const;
    return subscribe(topic, onUpdate, 0, ({ message }) => setProblem(message));
  }, [session]);
  return { records, problem };
}

function isStep(entry: Entry): boolean {
  return entry.type === "text" || (entry.type === "call" && entry.call.label !== undefined);
}

/** What a subagent did in its own session: all of it, or its `last` few steps. */
export function SubagentSteps({ subagent, last = 0 }: { subagent: Subagent; last?: number }) {
  const { records, problem } = useRecords(subagent.session);
  const steps = useMemo(() => foldTranscript(records).entries.filter(isStep), [records]);
  return (
    <div className="nested-calls" style={{ borderColor: subagent.color ?? undefined }}>
      <p className="muted small">{problem ?? `Subagent ${subagent.agent}`}</p>
      {steps.slice(-last).map((step) => (
        <div key={step.key}>
          {step.type === "call" && <CallRow call={step.call} />}
          {step.type === "text" && <Markdown text={step.text} />}
        </div>
      ))}
    </div>
  );
}
