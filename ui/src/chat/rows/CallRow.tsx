import {
  BadgeCheck,
  BookOpen,
  Bot,
  Braces,
  Brain,
  FileText,
  Folder,
  GitBranch,
  Globe,
  Hash,
  ListChecks,
  MessageCircleQuestion,
  Monitor,
  Pencil,
  Repeat,
  Search,
  ShieldCheck,
  SquareTerminal,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { CallResult, Label, Note, View } from "../../api/protocol";
import { kindOf, type ToolKind } from "../../api/toolKinds";
import { ViewDetail } from "../../asks/ViewDetail";
import { Button, CodeView, LinkedText, Terminal } from "../../components";
import { baseName } from "../../lib/words";
import { typeInTerminal } from "../../terminal/actions";
import { commandLine } from "../../terminal/commandLine";
import { describeLookups } from "../../transcript/rows";
import { useChat } from "../../transcript/store";
import type { Call } from "../../transcript/transcript";
import { ExpandableLine } from "./ExpandableLine";
import { SubagentSteps } from "./SubagentSteps";

const DIFF_LINES = 16;
/** How much of a subagent's work shows while it runs. */
const LIVE_STEPS = 3;

const ICONS: Record<ToolKind, LucideIcon> = {
  agent: Bot,
  browser: Globe,
  channel: Hash,
  check: BadgeCheck,
  desktop: Monitor,
  edit: Pencil,
  git: GitBranch,
  guide: BookOpen,
  history: Search,
  list: Folder,
  loop: Repeat,
  other: Wrench,
  plan: ListChecks,
  proof: ShieldCheck,
  question: MessageCircleQuestion,
  read: FileText,
  script: Braces,
  search: Search,
  terminal: SquareTerminal,
  think: Brain,
};

const MISHAPS = { failed: "Tried", refused: "Tried", interrupted: "Stopped" };

/** "Ran" is true of a command that failed, but "Edited" is not true of an edit that did. */
function tookEffect({ status, view }: CallResult): boolean {
  return status === "done" || (status === "failed" && view?.type === "terminal");
}

/** "Running", "Ran", "Tried running" or "Stopped running". */
function verbOf({ doing, done }: Label, result?: CallResult): string {
  if (!result) return doing;
  if (result.status === "done" || tookEffect(result)) return done;
  return `${MISHAPS[result.status]} ${doing.charAt(0).toLowerCase()}${doing.slice(1)}`;
}

function noteOf({ status, note }: CallResult): Note | null {
  switch (status) {
    case "done":
      return note;
    case "failed":
      return note ?? { text: "failed", tone: "bad" };
    case "refused":
      return { text: "refused", tone: "bad" };
    case "interrupted":
      return null;
  }
}

function textOf(result: CallResult): string {
  return result.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
}

/** A trace's view leaves out its logpoints. */
function saysAll(view?: View | null): boolean {
  if (view?.type === "trace") return view.trace.logpoints.length === 0;
  return view?.type === "todos" || view?.type === "proofs";
}

function CallDetail({ call, live }: { call: Call; live?: string }) {
  const { preview, result, subagent } = call;
  const view = result?.view ?? preview;
  const text = result ? textOf(result) : (live ?? "");
  if (view?.type === "terminal") {
    const line = () => commandLine(view.command, call.arguments);
    return (
      <>
        <Terminal label="Output" command={view.command} output={text} hasLinks={Boolean(result)} />
        <div className="row">
          <Button
            small
            variant="quiet"
            icon={SquareTerminal}
            title="Types the command, and does not run it"
            onClick={() => void typeInTerminal(useChat.getState().session, line())}
          >
            Run in the terminal
          </Button>
        </div>
      </>
    );
  }
  if (!view && result && ["search", "list"].includes(kindOf(call.tool))) {
    return (
      <pre className="code-view" tabIndex={0}>
        <LinkedText text={text} />
      </pre>
    );
  }
  const viewSaysAll = (saysAll(view) || subagent) && result?.status === "done";
  return (
    <>
      {view && <ViewDetail view={view} diffLines={DIFF_LINES} />}
      {subagent && result && <SubagentSteps subagent={subagent} />}
      {text && !viewSaysAll && <CodeView code={text} />}
    </>
  );
}

/** A call's line, and under it the calls that it made. */
export function CallRow({ call }: { call: Call }) {
  const { subagent, nested, result } = call;
  return (
    <>
      <CallLine call={call} />
      {subagent && !result && <SubagentSteps subagent={subagent} last={LIVE_STEPS} />}
      {nested && (
        <div className="nested-calls">
          {nested.map((inner) => (
            <CallRow key={inner.id} call={inner} />
          ))}
        </div>
      )}
    </>
  );
}

function CallLine({ call }: { call: Call }) {
  const { id, tool, label, result, answer } = call;
  const live = useChat(({ streaming }) => (result ? undefined : streaming.outputs[id]));
  if (!label) return null;

  if (result?.status === "done" && result.view?.type === "diff" && result.view.files.length > 0) {
    return (
      <div className="call-diffs stack">
        <ViewDetail view={result.view} diffLines={DIFF_LINES} />
      </div>
    );
  }
  const words = answer?.type === "choices" ? answer.choices.flat().join(", ") : undefined;
  const said = answer?.type === "refuse" ? answer.reason : words;
  return (
    <>
      <ExpandableLine
        id={id}
        icon={ICONS[kindOf(tool)]}
        busy={!result}
        verb={verbOf(label, result)}
        subject={label.subject}
        file={["read", "edit"].includes(kindOf(tool)) ? label.subject : undefined}
        note={result && noteOf(result)}
        openAtFirst={Boolean(live) || result?.view?.type === "trace"}
      >
        <CallDetail call={call} live={live} />
      </ExpandableLine>
      {said && <p className="call-answer">You: {said}</p>}
    </>
  );
}

export function LookupsRow({ id, calls }: { id: string; calls: Call[] }) {
  const [first] = calls;
  if (first && calls.length === 1) return <CallRow call={first} />;
  const subjects = calls.map(({ tool, label }) =>
    kindOf(tool) === "read" ? baseName(label?.subject ?? "") : label?.subject,
  );
  return (
    <ExpandableLine
      id={`lookups-${id}`}
      icon={calls.every(({ tool }) => kindOf(tool) === "read") ? FileText : Search}
      busy={calls.some(({ result }) => !result)}
      verb={describeLookups(calls)}
      subject={subjects.join(", ")}
    >
      <div>
        {calls.map((call) => (
          <CallRow key={call.id} call={call} />
        ))}
      </div>
    </ExpandableLine>
  );
}
