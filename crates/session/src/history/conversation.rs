//! The model's context, and the notes that calls left behind.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use porthole_protocol::{
    Answer, AskId, Attachment, CallId, CallResult, CallStatus, Changes, Effect, ErrorCode, Event,
    Label, LoopRun, LoopStatus, Message, Mode, ModelRef, Outcome, Prompt, ProofReport, Record,
    Reply, Todo, UndoScope,
};

use super::context::Context;
use super::pinned::PinnedMessage;
use super::prompt::{content_of, words_of};
use super::timeline::Timeline;

/// Offered at once when there is something to recall.
const RECALL: &str = "recall";

/// The part of a session's log that a turn's tools, rules and system prompt follow from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TurnState {
    pub mode: Mode,
    /// The loop that runs.
    pub run: Option<LoopRun>,
    /// How often this turn has moved to another folder.
    pub moves: u32,
    /// How often this turn has changed the settings.
    pub settings_changes: u32,
}

#[derive(Default)]
pub struct Conversation {
    pub context: Context,
    pub seen: HashMap<PathBuf, String>,
    pub todos: Vec<Todo>,
    pub loaded_tools: Vec<LoadedTool>,
    pub queued: Vec<Prompt>,
    pub in_turn: bool,
    /// The model that a call of this turn asked for, as its server names it.
    pub switched_to: Option<ModelRef>,
    pub state: TurnState,
    /// The names of the proofs that the session is held to.
    pub proofs: Vec<String>,
    /// Those of them of which the model knows that they pass on the old code too.
    doubted_proofs: Vec<String>,
    /// Why the loop of this turn cannot go on.
    pub loop_failure: Option<String>,
    /// The calls of the last reply, until all of them have their results.
    open_calls: Vec<OpenCall>,
    /// Calls that calls made, until each has its result.
    nested_calls: Vec<OpenCall>,
    call_ids: HashSet<CallId>,
}

#[derive(Clone)]
pub struct OpenCall {
    pub id: CallId,
    pub tool: String,
    /// The label is set once the call has started.
    pub label: Option<Label>,
    result: Option<(Message, Option<PinnedMessage>)>,
    last_ask: Option<AskId>,
    /// The user answered the call in their own words, which its result holds.
    has_users_words: bool,
}

impl OpenCall {
    fn new(id: &CallId, tool: &str) -> Self {
        let (id, tool) = (id.clone(), tool.to_owned());
        Self { id, tool, label: None, result: None, last_ask: None, has_users_words: false }
    }

    fn pin(&self, result: &CallResult) -> Option<PinnedMessage> {
        if self.has_users_words {
            let (tool, subject, answer) = (&self.tool, &result.label.subject, result.text());
            return Some(PinnedMessage::words(format!(
                "On your call to {tool} ({subject}):\n{answer}"
            )));
        }
        let instructions = result.effects.iter().filter_map(|effect| match effect {
            Effect::Instructed { text } => Some(text.as_str()),
            _ => None,
        });
        let text: String = instructions.collect();
        (!text.is_empty()).then(|| PinnedMessage::instructions(text))
    }
}

/// A deferred tool that is now on offer.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadedTool {
    pub name: String,
    /// The search that loaded it.
    pub by: Option<CallId>,
}

impl Conversation {
    pub fn of(records: &[Record]) -> Self {
        let mut conversation = Self::default();
        for record in Timeline::new(records).conversation() {
            conversation.apply(&record.event);
        }
        conversation
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { prompt, mode, .. } => {
                self.state =
                    TurnState { mode: *mode, run: self.state.run.take(), ..TurnState::default() };
                self.loop_failure = None;
                (self.in_turn, self.switched_to) = (true, None);
                self.queued.push(prompt.clone());
                self.deliver_prompts();
            }
            Event::PromptQueued { prompt, mode } => {
                self.state.mode = mode.unwrap_or(self.state.mode);
                self.queued.push(prompt.clone());
            }
            Event::PromptsDelivered => self.deliver_prompts(),
            Event::Replied { reply, .. } => self.add_reply(reply),
            Event::CallNested { call, tool, .. } => {
                self.nested_calls.push(OpenCall::new(call, tool))
            }
            Event::Reported { text } => self.context.push_note(text),
            Event::RuleBroken { rule, found, guidance } => self.context.push_note(format!(
                "Your reply was stopped and none of its calls ran, since it held `{found}`. The \
                 user's rule \"{rule}\" says: {guidance}"
            )),
            Event::Pruned { kept_images: Some(kept), .. } => self.context.prune_images(*kept),
            Event::Pruned { kept, .. } => {
                self.context.prune(*kept);
                self.load_tool(RECALL, None);
            }
            Event::Compacted { kept, pinned_bytes, summary, .. } => {
                self.context.compact(*kept, *pinned_bytes, summary, &self.todos);
                self.load_tool(RECALL, None);
            }
            Event::Asked { id, call, .. } => {
                if let Some(open) = self.open_call(call) {
                    open.last_ask = Some(id.clone());
                }
            }
            Event::Answered { id, answer } => self.note_answer(id, answer),
            Event::CallStarted { call, label, .. } => {
                if let Some(open) = self.open_call(call) {
                    open.label = Some(label.clone());
                }
            }
            Event::CallFinished { call, result } => self.add_result(call, result),
            Event::GateFinished { run, .. } if !run.passed => {
                let text =
                    format!("{run}\nFix the cause, and leave the checks as strict as they are.");
                self.context.push_note(text);
            }
            Event::ProofsFinished { reports } => {
                reports.iter().for_each(|report| self.note_proof(report));
            }
            Event::SideEffectsChecked { found, .. } if !found.is_empty() => {
                let found: Vec<String> = found.iter().map(ToString::to_string).collect();
                self.context.push_note(format!(
                    "After your turn, Porthole replayed the app's pages. These changed too, and \
                     the user was shown them. Take them back if the user did not want them.\n\
                     <side-effects>\n{}\n</side-effects>",
                    found.join("\n\n")
                ));
            }
            Event::TurnEnded { outcome } => self.end_turn(outcome),
            Event::Undone { scope: UndoScope::Files, changes, .. }
            | Event::FileReverted { changes, .. } => {
                self.push_file_note("The user took back your changes to these files:", changes)
            }
            Event::FilesRestored { changes } => self
                .push_file_note("The user brought back earlier changes to these files:", changes),
            Event::Undone { .. }
            | Event::Redone { .. }
            | Event::PromptWithdrawn { .. }
            | Event::LateChangesFound { .. }
            | Event::GuestPrompted { .. }
            | Event::Noticed { .. }
            | Event::GateStarted { .. }
            | Event::GateFinished { .. }
            | Event::ProofsStarted { .. }
            | Event::SideEffectsChecked { .. }
            | Event::SubagentStarted { .. }
            | Event::SubagentEnded { .. } => {}
        }
    }

    pub fn unfinished_calls(&self) -> Vec<OpenCall> {
        let calls = self.nested_calls.iter().rev().chain(&self.open_calls);
        calls.filter(|call| call.result.is_none()).cloned().collect()
    }

    pub fn has_call(&self, id: &CallId) -> bool {
        self.call_ids.contains(id)
    }

    fn end_turn(&mut self, outcome: &Outcome) {
        self.in_turn = false;
        if matches!(outcome, Outcome::Failed { failure } if failure.code == ErrorCode::ContextOverflow)
        {
            self.context.shorten_unanswered();
        }
    }

    fn note_answer(&mut self, ask: &AskId, answer: &Answer) {
        let has_words = matches!(
            answer,
            Answer::Choices { .. } | Answer::Plan { .. } | Answer::Refuse { reason: Some(_) }
        );
        for open in &mut self.open_calls {
            open.has_users_words |= has_words && open.last_ask.as_ref() == Some(ask);
        }
    }

    fn load_tool(&mut self, name: &str, by: Option<&CallId>) {
        if !self.loaded_tools.iter().any(|loaded| loaded.name == name) {
            self.loaded_tools.push(LoadedTool { name: name.to_owned(), by: by.cloned() });
        }
    }

    fn deliver_prompts(&mut self) {
        for prompt in std::mem::take(&mut self.queued) {
            let words = PinnedMessage::words(words_of(&prompt));
            self.context.push(Message::User(content_of(&prompt)), Some(words));
            for attachment in &prompt.attachments {
                match attachment {
                    Attachment::File { effect: Some(effect), .. } => {
                        self.apply_effect(effect, None)
                    }
                    Attachment::Loop { run } => self.move_in_loop(run),
                    Attachment::Proof { report } => {
                        self.add_proof(&report.name);
                        let is_doubted = self.is_new_doubt(report);
                        self.doubted_proofs.extend(is_doubted.then(|| report.name.clone()));
                    }
                    _ => {}
                }
            }
        }
    }

    fn note_proof(&mut self, report: &ProofReport) {
        if !report.passes_without_fix() {
            self.doubted_proofs.retain(|name| *name != report.name);
        }
        let advice = if !report.passed() {
            "Fix the cause, and leave the proof as it is."
        } else if self.is_new_doubt(report) {
            self.doubted_proofs.push(report.name.clone());
            "Find out whether the bug is still there. Fix it, or tell the user why the proof passes."
        } else {
            return;
        };
        self.context.push_note(format!("{report}\n{advice}"));
    }

    /// Whether the model has yet to be told that this proof's pass shows no fix.
    pub fn is_new_doubt(&self, report: &ProofReport) -> bool {
        report.passes_without_fix() && !self.doubted_proofs.contains(&report.name)
    }

    fn add_reply(&mut self, reply: &Reply) {
        // A guest talks on while its calls run, and a model wants results right after their reply.
        if self.open_calls.is_empty() {
            self.context.push_reply(reply);
        } else {
            self.context.extend_reply(reply);
        }
        for call in reply.calls() {
            self.call_ids.insert(call.id.clone());
            self.open_calls.push(OpenCall::new(&call.id, &call.name));
        }
    }

    fn open_call(&mut self, id: &CallId) -> Option<&mut OpenCall> {
        self.open_calls.iter_mut().chain(&mut self.nested_calls).find(|open| open.id == *id)
    }

    /// Calls that overlap finish in any order, and the model gets them in its own.
    fn add_result(&mut self, call: &CallId, result: &CallResult) {
        for effect in &result.effects {
            self.apply_effect(effect, Some(call));
        }
        self.nested_calls.retain(|nested| nested.id != *call);
        if let Some(open) = self.open_call(call) {
            let (content, failed) = (result.content.clone(), result.status != CallStatus::Done);
            let message = Message::Result { call: call.clone(), content, failed };
            open.result = Some((message, open.pin(result)));
        }
        if self.open_calls.iter().all(|open| open.result.is_some()) {
            for (message, pin) in self.open_calls.drain(..).filter_map(|open| open.result) {
                self.context.push(message, pin);
            }
        }
    }

    fn apply_effect(&mut self, effect: &Effect, call: Option<&CallId>) {
        match effect {
            Effect::Seen { path, hash } => {
                self.seen.insert(path.clone(), hash.clone());
            }
            Effect::Todos { todos } => self.todos = todos.clone(),
            Effect::ToolsLoaded { names } => {
                names.iter().for_each(|name| self.load_tool(name, call))
            }
            Effect::Switched { model, .. } => self.switched_to = Some(model.clone()),
            Effect::ModeChanged { mode } => self.state.mode = *mode,
            Effect::Loop { run } => self.move_in_loop(run),
            Effect::ProofSaved { name } => self.add_proof(name),
            Effect::Instructed { .. } | Effect::Spent { .. } => {}
            Effect::WorkspaceChanged => self.state.moves += 1,
            Effect::SettingsChanged => self.state.settings_changes += 1,
        }
    }

    fn add_proof(&mut self, name: &String) {
        if !self.proofs.contains(name) {
            self.proofs.push(name.clone());
        }
    }

    fn move_in_loop(&mut self, run: &LoopRun) {
        self.state.run = run.step().map(|_| run.clone());
        if let LoopStatus::Exhausted { message } = &run.status {
            self.loop_failure = Some(message.clone());
        }
    }

    fn push_file_note(&mut self, heading: &str, changes: &Changes) {
        const MAX_NAMED: usize = 30;
        if changes.files.is_empty() {
            return;
        }
        let mut text = heading.to_owned();
        for file in changes.files.iter().take(MAX_NAMED) {
            text += &format!("\n{}", file.path.display());
        }
        if changes.files.len() > MAX_NAMED {
            text += &format!("\nand {} more", changes.files.len() - MAX_NAMED);
        }
        self.context.push_note(text);
    }
}
