import { Loading, Notice } from "../components";
import { duration } from "../lib/time";
import { ProblemNotice } from "../shell/ProblemNotice";
import { useChat } from "../transcript/store";

/** Says what a running turn is waiting for, where no row does. */
export function Activity() {
  const { transcript, streaming } = useChat();
  const { retry, summarising, writingCall, text, reasoning, aborted } = streaming;
  if (aborted) return <ProblemNotice problem={aborted} />;
  if (!transcript.running || transcript.asks.length > 0) return null;

  if (retry) {
    const title = `Retrying in ${duration(retry.waitMs)} (attempt ${retry.attempt})`;
    return <Notice title={title}>{retry.reason}</Notice>;
  }
  if (summarising) return <Loading>Compacting the context…</Loading>;
  if (writingCall) return <Loading>{`Preparing ${writingCall}…`}</Loading>;
  const isRunning =
    transcript.runningCalls.size > 0 || transcript.gate?.running || transcript.proving?.running;
  if (isRunning || text.trim() || reasoning.trim()) return null;
  return <Loading>Working…</Loading>;
}
