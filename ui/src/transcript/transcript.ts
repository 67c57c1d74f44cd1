// The fold from a session's log to what the chat shows.

import type {
  Answer,
  Ask,
  CallResult,
  Changes,
  Effect,
  Event,
  GateRun,
  Label,
  LoopRun,
  Mode,
  Outcome,
  Preset,
  Prompt,
  ProofReport,
  Record as LogRecord,
  SideEffect,
  Todo,
  UndoScope,
  View,
} from "../api/protocol";
import { isUndone, activeUndos, type Undo } from "./history";
import { addSpending, NOTHING_SPENT, tokensOf, type Spent } from "./usage";

export interface Turn {
  seq: number;
  startedAt: number;
  prompt: Prompt;
  choices: { agent: string; mode: Mode; model: string; preset: Preset; variant?: string | null };
  /** What the chat goes back to after a command that had a model or an agent of its own. */
  choicesAfter?: Partial<Turn["choices"]>;
  /** The model's context window, in tokens. */
  context: number;
  /** The turn has nothing but its own prompt, so sending that again loses nothing. */
  untouched: boolean;
  spent: Spent;
  changedFiles: Set<string>;
  skipped: Changes["skipped"];
  filesUndone: boolean;
}

export interface Call {
  id: string;
  tool: string;
  /** As the model wrote them. */
  arguments?: string;
  /** Absent until the call starts, or ends without starting. */
  label?: Label;
  preview?: View | null;
  answer?: Answer;
  result?: CallResult;
  /** The calls that this call made, as a batch or a script does. */
  nested?: Call[];
  subagent?: Subagent;
}

export interface Subagent {
  session: string;
  agent: string;
  color: string | null;
}

export interface Gate {
  command: string;
  /** It is a Stop hook of Claude Code's. */
  isHook?: boolean;
  running: boolean;
  /** Absent if the run was stopped. */
  run?: GateRun;
}

export interface Proving {
  names: string[];
  running: boolean;
  /** Absent if the run was stopped. */
  reports?: ProofReport[];
}

export interface OpenAsk {
  id: string;
  call: string;
  ask: Ask;
}

export interface QueuedPrompt {
  seq: number;
  prompt: Prompt;
}

export type Entry = { key: string } & (
  | { type: "prompt"; prompt: Prompt; turn?: Turn }
  | { type: "text" | "reasoning"; text: string; streaming?: boolean }
  | { type: "cut_short" }
  | { type: "notice"; text: string }
  | { type: "shrunk"; freed: number; summary?: string; onlyImages: boolean }
  | { type: "rule_broken"; rule: string; found: string; guidance: string }
  | { type: "call"; call: Call }
  | { type: "gate"; gate: Gate }
  | { type: "proofs"; proving: Proving }
  | { type: "side_effects"; found: SideEffect[]; turn?: number }
  | { type: "end"; turn: Turn; outcome: Outcome; endedAt: number }
  | { type: "undone"; seq: number; scope: UndoScope; changes: Changes }
  | { type: "restored"; path?: string; byPerson?: boolean; changes: Changes }
);

export interface Transcript {
  entries: Entry[];
  /** The newest turn that is still in the conversation. */
  turn?: Turn;
  running: boolean;
  runningCalls: Set<string>;
  /** The newest run of the gate. */
  gate?: Gate;
  proving?: Proving;
  asks: OpenAsk[];
  queued: QueuedPrompt[];
  todos: Todo[];
  /** The loop that runs, or that ended in the newest turn. */
  loop?: LoopRun;
  /** The tokens that the newest request and its reply took. */
  tokens: number;
  /** The usage of all replies, undone ones too. */
  spent: Spent;
  /** The `seq` of the newest reply or start of a turn. It names the reply that follows. */
  replyAfter: number;
  /** The `seq` of the undo that a redo would reverse. */
  redoable?: number;
  /** Grows whenever the session may have changed a file. */
  filesVersion: number;
}

type EventOf<Type> = Extract<Event, { type: Type }>;

/** A streaming reply has the key that it will have once stored, so that its row stays in place. */
export function replyKey(after: number, part: "text" | "reasoning"): string {
  return `reply-${after}-${part}`;
}

/** A turn's prompt, what the user added while it ran, and what still waits to be delivered. */
export function promptsToReturn({ entries, queued }: Transcript, turn: Turn): Prompt[] {
  const prompts = entries.filter((entry) => entry.type === "prompt");
  const later = prompts.slice(prompts.findIndex((entry) => entry.turn?.seq === turn.seq) + 1);
  const next = later.findIndex((entry) => entry.turn);
  const added = next < 0 ? later : later.slice(0, next);
  return [turn, ...added, ...queued].map(({ prompt }) => prompt);
}

export function foldTranscript(records: LogRecord[]): Transcript {
  return new Fold(records).addAll(records).transcript;
}

/** Returns the same as `foldTranscript`, but folds the turns before the newest only once. */
export function foldOfGrowingLog(): (records: LogRecord[]) => Transcript {
  let earlier: { length: number; next?: LogRecord; fold: Fold } | undefined;
  return (records) => {
    const length = records.findLastIndex(({ event }) => event.type === "turn_started");
    const newest = records.slice(length);
    const rewritesThePast = newest.some(({ event }) => ["undone", "redone"].includes(event.type));
    if (length < 1 || rewritesThePast) return foldTranscript(records);
    if (earlier?.length !== length || earlier.next !== newest[0]) {
      const fold = new Fold(records).addAll(records.slice(0, length));
      earlier = { length, next: newest[0], fold };
    }
    return earlier.fold.branch(newest).addAll(newest).transcript;
  };
}

class Fold {
  transcript: Transcript = {
    entries: [],
    running: false,
    runningCalls: new Set(),
    asks: [],
    queued: [],
    todos: [],
    tokens: 0,
    spent: NOTHING_SPENT,
    replyAfter: 0,
    filesVersion: 0,
  };
  private readonly calls = new Map<string, Call>();
  private readonly undos: Undo[];
  private readonly lastTurn: number;

  constructor(records: LogRecord[]) {
    this.undos = activeUndos(records);
    this.lastTurn = records.findLast(({ event }) => event.type === "turn_started")?.seq ?? 0;
    this.transcript.redoable = this.undos.findLast(({ seq }) => seq > this.lastTurn)?.seq;
  }

  /** Continues from here with a turn that no undo touches, and leaves this fold as it is. */
  branch(turn: LogRecord[]): Fold {
    const branch = new Fold(turn);
    const { entries, runningCalls, asks, queued } = this.transcript;
    branch.transcript = {
      ...this.transcript,
      entries: [...entries],
      runningCalls: new Set(runningCalls),
      asks: [...asks],
      queued: [...queued],
    };
    return branch;
  }

  addAll(records: LogRecord[]): this {
    for (const record of records) this.add(record);
    return this;
  }

  private add(record: LogRecord): void {
    this.keepTotals(record);
    const { seq, at, event } = record;
    if (isUndone(this.undos, seq, "conversation")) return;
    const { turn } = this.transcript;
    if (turn) turn.spent = addSpending(turn.spent, event);
    switch (event.type) {
      case "turn_started":
        return this.startTurn(seq, at, event);
      case "prompt_queued":
        this.transcript.queued.push({ seq, prompt: event.prompt });
        if (event.mode) this.changeMode(event.mode);
        return this.touchTurn();
      case "prompt_withdrawn":
        this.transcript.queued = this.transcript.queued.filter((it) => it.seq !== event.queued);
        return;
      case "prompts_delivered":
        return this.deliverQueued(seq);
      case "replied":
        return this.addReply(seq, event);
      case "guest_prompted":
        return;
      case "noticed":
        return this.push({ key: `${seq}`, type: "notice", text: event.text });
      case "rule_broken":
        return this.push({ ...event, key: `${seq}` });
      case "pruned":
      case "compacted":
        return this.shrink(seq, event);
      case "asked":
        this.transcript.asks.push({ id: event.id, call: event.call, ask: event.ask });
        return;
      case "answered":
        return this.answer(event);
      case "call_nested":
        return this.nestCall(event);
      case "subagent_started":
        return this.updateCall(event.call, { subagent: event });
      case "subagent_ended":
        return;
      case "call_started": {
        const { label, preview, tool } = event;
        this.transcript.runningCalls.add(event.call);
        return this.updateCall(event.call, { label, preview, tool });
      }
      case "call_finished":
        return this.finishCall(event);
      case "gate_started":
        this.transcript.gate = { command: event.command, isHook: event.isHook, running: true };
        return this.push({ key: `${seq}`, type: "gate", gate: this.transcript.gate });
      case "gate_finished":
        this.endGate(event.run);
        return this.noteChanges(event.changes);
      case "proofs_started":
        this.transcript.proving = { names: event.names, running: true };
        return this.push({ key: `${seq}`, type: "proofs", proving: this.transcript.proving });
      case "proofs_finished":
        return this.endProving(event.reports);
      case "turn_ended":
        return this.endTurn(seq, at, event.outcome);
      case "side_effects_checked":
        if (event.found.length === 0 || isUndone(this.undos, seq, "files")) return;
        return this.push({
          key: `${seq}`,
          type: "side_effects",
          found: event.found,
          turn: turn?.seq,
        });
      case "undone":
        return this.addUndo(seq, event);
      case "redone":
        if (event.changes.skipped.length === 0) return;
        return this.push({ key: `${seq}`, type: "restored", changes: event.changes });
      case "files_restored":
        return this.push({ ...event, key: `${seq}`, type: "restored", byPerson: true });
      case "late_changes_found":
        return;
      case "file_reverted":
        return this.push({ ...event, key: `${seq}`, type: "restored" });
    }
  }

  /** The state that no undo reverts. */
  private keepTotals({ seq, event }: LogRecord): void {
    const { transcript } = this;
    transcript.spent = addSpending(transcript.spent, event);
    // A job may write later, and so may have a command that was cut off.
    const changedFiles =
      event.type === "call_finished" &&
      (event.result.changes.files.length > 0 ||
        event.result.view?.type === "terminal" ||
        event.result.status === "interrupted");
    if (changedFiles || "changes" in event) transcript.filesVersion = seq;
  }

  private push(entry: Entry): void {
    this.transcript.entries.push(entry);
  }

  private touchTurn(): void {
    if (this.transcript.turn) this.transcript.turn.untouched = false;
  }

  private startTurn(seq: number, at: number, event: EventOf<"turn_started">): void {
    const { prompt, agent, mode, model, preset, variant, context } = event;
    this.deliverQueued(seq);
    const turn: Turn = {
      seq,
      startedAt: at,
      prompt,
      choices: { agent, mode, model, preset, variant },
      context,
      untouched: true,
      spent: NOTHING_SPENT,
      changedFiles: new Set(),
      skipped: [],
      filesUndone: isUndone(this.undos, seq, "files"),
    };
    if (this.transcript.loop?.status.type !== "running") this.transcript.loop = undefined;
    for (const attachment of prompt.attachments) {
      if (attachment.type === "loop") this.transcript.loop = attachment.run;
      if (attachment.type === "instruction" && attachment.setsChoices) {
        const before = this.transcript.turn;
        turn.choicesAfter = { ...(before?.choicesAfter ?? before?.choices), mode, preset };
      }
    }
    this.transcript.turn = turn;
    this.transcript.running = true;
    this.transcript.replyAfter = seq;
    this.push({ key: `${seq}`, type: "prompt", prompt, turn });
  }

  private deliverQueued(seq: number): void {
    for (const [index, { prompt }] of this.transcript.queued.splice(0).entries()) {
      this.push({ key: `${seq}-${index}`, type: "prompt", prompt });
    }
  }

  private addReply(seq: number, { reply: { parts, usage, finish } }: EventOf<"replied">): void {
    const after = this.transcript.replyAfter;
    this.transcript.replyAfter = seq;
    for (const type of ["reasoning", "text"] as const) {
      const text = parts.map((part) => (part.type === type ? part.text : "")).join("");
      if (text.trim()) this.push({ key: replyKey(after, type), type, text });
    }
    if (finish === "length") this.push({ key: `reply-${after}-cut`, type: "cut_short" });
    for (const part of parts) {
      if (part.type !== "call") continue;
      const call: Call = { id: part.call.id, tool: part.call.name, arguments: part.call.arguments };
      this.calls.set(call.id, call);
      this.push({ key: call.id, type: "call", call });
    }
    // A reply that was stopped comes without its usage.
    this.transcript.tokens = tokensOf(usage) || this.transcript.tokens;
    this.touchTurn();
  }

  private shrink(seq: number, event: EventOf<"pruned" | "compacted">): void {
    const summary = event.type === "compacted" ? event.summary : undefined;
    const freed = Math.max(0, event.before - event.after);
    this.transcript.tokens = event.after;
    const onlyImages = event.type === "pruned" && event.keptImages !== undefined;
    this.push({ key: `${seq}`, type: "shrunk", freed, summary, onlyImages });
  }

  private nestCall({ call: id, parent, tool }: EventOf<"call_nested">): void {
    const call: Call = { id, tool };
    this.calls.set(id, call);
    this.updateCall(parent, { nested: [...(this.calls.get(parent)?.nested ?? []), call] });
  }

  private updateCall(id: string, change: Partial<Call>): void {
    const call = this.calls.get(id);
    if (call) Object.assign(call, change);
  }

  private answer({ id, answer }: EventOf<"answered">): void {
    const { transcript } = this;
    const open = transcript.asks.find((ask) => ask.id === id);
    if (!open) return;
    transcript.asks = transcript.asks.filter((ask) => ask !== open);
    this.updateCall(open.call, { answer });
  }

  private finishCall({ call, result }: EventOf<"call_finished">): void {
    const { transcript } = this;
    this.updateCall(call, { result, label: result.label, tool: result.tool });
    transcript.runningCalls.delete(call);
    transcript.asks = transcript.asks.filter((ask) => ask.call !== call);
    for (const effect of result.effects) this.applyEffect(effect);
    this.noteChanges(result.changes);
  }

  private changeMode(mode: Mode): void {
    const { turn } = this.transcript;
    if (!turn) return;
    // The engine hands an accepted plan to the build agent, and the log does not record that.
    const isHandover =
      mode === "edit" && turn.choices.mode === "plan" && turn.choices.agent === "plan";
    turn.choices = { ...turn.choices, agent: isHandover ? "build" : turn.choices.agent, mode };
  }

  private applyEffect(effect: Effect): void {
    const { turn } = this.transcript;
    if (effect.type === "todos") this.transcript.todos = effect.todos;
    if (effect.type === "loop") this.transcript.loop = effect.run;
    if (effect.type === "mode_changed") this.changeMode(effect.mode);
    if (effect.type === "switched" && turn) {
      turn.context = effect.context;
      if (effect.lasting) turn.choices = { ...turn.choices, model: effect.model, variant: null };
    }
  }

  private noteChanges({ files, skipped }: Changes): void {
    const { turn } = this.transcript;
    for (const { path } of files) turn?.changedFiles.add(path);
    turn?.skipped.push(...skipped);
  }

  private endGate(run?: GateRun): void {
    const { gate } = this.transcript;
    if (gate?.running) Object.assign(gate, { running: false, run });
  }

  private endProving(reports?: ProofReport[]): void {
    const { proving } = this.transcript;
    if (proving?.running) Object.assign(proving, { running: false, reports });
  }

  private endTurn(seq: number, endedAt: number, outcome: Outcome): void {
    const { turn } = this.transcript;
    this.transcript.running = false;
    this.transcript.asks = [];
    this.endGate();
    this.endProving();
    if (turn) this.push({ key: `${seq}`, type: "end", turn, outcome, endedAt });
  }

  private addUndo(seq: number, { scope, changes }: EventOf<"undone">): void {
    const stands = this.undos.some((undo) => undo.seq === seq);
    // Once the chat has continued, an undo that touched no file has nothing left to say.
    const matters = seq > this.lastTurn || changes.files.length + changes.skipped.length > 0;
    if (stands && matters) this.push({ key: `${seq}`, type: "undone", seq, scope, changes });
  }
}
