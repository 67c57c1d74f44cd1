//! Records what a guest says and does, as the events that our own agent would leave.

use std::collections::HashMap;
use std::sync::Arc;

use porthole_protocol::{
    Action, Author, CallId, CallResult, CallStatus, Changes, Effect, ErrorCode, Event, Failure,
    Finding, Finish, Label, Live, ModelRef, Note, Part, Reply, Todo, TodoStatus, Tone, ToolCall,
    Usage, View, failure,
};
use porthole_session::{net_changes, plain_result, shorten};
use porthole_text::{Mask, variable_secrets};
use porthole_toolrun::ToolRunner;
use porthole_workspace::{Checkpoint, CheckpointId, display_path};

use crate::Result;
use crate::call::GuestCall;
use crate::guest::Guest;
use crate::messages::{CallKind, CallUpdate, PlanEntry, Progress, SessionUpdate};

/// No model writes this much between two calls.
const MAX_MESSAGE_BYTES: usize = 4_000_000;
const MAX_DIFFS: usize = 20;

pub(crate) struct Transcript {
    runner: Arc<ToolRunner>,
    model: ModelRef,
    our_tools: Vec<String>,
    /// Hides the keys that the config gives the guest.
    keys: Mask,
    /// What has streamed since the last reply was recorded.
    text: String,
    reasoning: String,
    message: Option<String>,
    /// By the guest's ids. A call that has its result is none, since updates can come after that.
    calls: HashMap<String, Option<GuestCall>>,
    todos: Vec<Todo>,
    pub checkpoint_id: CheckpointId,
    checkpoint: Checkpoint,
}

impl Transcript {
    /// What could not be undone does not run, so this fails where no checkpoint can be taken.
    pub async fn begin(runner: &Arc<ToolRunner>, guest: &Guest) -> Result<Self> {
        let checkpoint_id = CheckpointId::generate();
        let scope = runner.project_scope(checkpoint_id, Vec::new());
        let checkpoint = runner.setup.workspace.checkpoint(scope).await;
        let keys = guest.variables.iter().flat_map(|(name, value)| variable_secrets(name, value));
        let todos = runner.session.conversation().todos.clone();
        Ok(Self {
            runner: Arc::clone(runner),
            model: guest.id.clone(),
            our_tools: runner.offers().into_iter().map(|offer| offer.name).collect(),
            keys: Mask::default().with(&keys.collect::<Vec<_>>()).unwrap_or_default(),
            text: String::new(),
            reasoning: String::new(),
            message: None,
            calls: HashMap::new(),
            todos,
            checkpoint_id,
            checkpoint: checkpoint.map_err(failure(ErrorCode::Files))?,
        })
    }

    /// Gives whether a call has ended.
    pub async fn apply(&mut self, update: SessionUpdate) -> Result<bool> {
        match update {
            SessionUpdate::AgentMessageChunk { content, message } => {
                let is_next =
                    message.is_some() && self.message.is_some() && message != self.message;
                let gap = if is_next && !self.text.is_empty() { "\n\n" } else { "" };
                let delta = format!("{gap}{}", content.text());
                self.message = message;
                self.text.push_str(&delta);
                self.runner.session.live(Live::Text { delta });
            }
            SessionUpdate::AgentThoughtChunk { content } => {
                self.reasoning.push_str(content.text());
                self.runner.session.live(Live::Reasoning { delta: content.text().to_owned() });
            }
            SessionUpdate::ToolCall(update) => {
                // Some models give every call the same id.
                self.calls.entry(update.tool_call_id.clone()).or_default().get_or_insert_default();
                return self.update_call(update).await;
            }
            SessionUpdate::ToolCallUpdate(update) => return self.update_call(update).await,
            SessionUpdate::Plan { entries } => self.set_todos(entries).await?,
            SessionUpdate::Other => {}
        }
        if self.text.len() + self.reasoning.len() > MAX_MESSAGE_BYTES {
            let message = format!("{} keeps writing, past 4 MB. Send the prompt again", self.model);
            return Err(Failure::new(ErrorCode::Guest, message));
        }
        Ok(false)
    }

    /// Gives the call that a request for permission is about. It is in the log, unless it is ours.
    pub async fn call_to_permit(&mut self, mut update: CallUpdate) -> Result<&GuestCall> {
        let key = update.tool_call_id.clone();
        let mut call = self.calls.remove(&key).flatten().unwrap_or_default();
        (update.status, call.was_asked) = (None, true);
        call.update(update, &self.our_tools);
        let recorded = self.record_start(&mut call).await;
        let call = self.calls.entry(key).or_default().insert(call);
        recorded.map(|()| &*call)
    }

    pub fn note_refusal(&mut self, key: &str, refusal: String) {
        if let Some(Some(call)) = self.calls.get_mut(key) {
            call.refusal = Some(refusal);
        }
    }

    /// Gives a call its result now, whatever the guest will say of it.
    pub async fn finish_early(&mut self, key: &str, effect: Effect) -> Result<()> {
        let Some(mut call) = self.calls.get_mut(key).and_then(Option::take) else { return Ok(()) };
        call.progress = Progress::Completed;
        self.record_result(&call, Some(effect)).await
    }

    /// Whether the guest has said nothing since its last call.
    pub fn is_silent(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn has_open_calls(&self) -> bool {
        self.calls.values().flatten().next().is_some()
    }

    /// Records what has streamed, and then the call.
    pub async fn record_call(&mut self, call: ToolCall) -> Result<()> {
        self.record_reply(Some(call), Finish::Complete).await
    }

    /// Ends what the guest left open, and records the changes that no call has claimed.
    pub async fn settle(&mut self, finish: Finish) -> Result<()> {
        let open: Vec<GuestCall> = self.calls.values_mut().filter_map(Option::take).collect();
        for call in open {
            self.record_result(&call, None).await?;
        }
        let changes = self.take_changes().await;
        if !changes.is_empty() {
            // Its last words are its answer, so they stay last.
            let text = std::mem::take(&mut self.text);
            let root = self.runner.setup.workspace.root();
            let paths = net_changes(&changes.files).into_iter().map(|file| file.path);
            let paths = paths.chain(changes.skipped.iter().map(|file| file.path.clone()));
            let names: Vec<_> = paths.take(MAX_DIFFS).map(|it| display_path(root, &it)).collect();
            let label = Label::new("Changing", "Changed", names.join(", "));
            let view = self.diff_of(&changes).await;
            let result = plain_result(
                "edit",
                CallStatus::Done,
                label,
                "These files changed outside any call.",
            );
            self.record_whole_call(CallResult { view, changes, ..result }).await?;
            self.text = text;
        }
        self.record_reply(None, finish).await
    }

    pub async fn notice(&self, text: String) -> Result<()> {
        self.record(Event::Noticed { text }).await
    }

    pub fn hide_keys(&self, text: &str) -> String {
        self.keys.apply(text).into_owned()
    }

    async fn update_call(&mut self, update: CallUpdate) -> Result<bool> {
        let key = update.tool_call_id.clone();
        let slot = self.calls.entry(key.clone()).or_insert_with(|| Some(GuestCall::default()));
        let Some(mut call) = slot.take() else { return Ok(false) };
        let printed = call.update(update, &self.our_tools);
        if let Some(todos) = call.todos().filter(|_| call.recorded.is_none()) {
            if call.progress == Progress::Completed {
                self.set_todos(todos).await?;
            } else if !call.has_ended() {
                self.calls.insert(key, Some(call));
            }
            return Ok(false);
        }
        let started = if call.is_written() { self.record_start(&mut call).await } else { Ok(()) };
        if let Some((id, delta)) = call.recorded.clone().zip(printed) {
            self.runner.session.live(Live::Output { call: id, delta });
        }
        if started.is_ok() && call.has_ended() {
            self.record_result(&call, None).await?;
            return self.check_was_allowed(&call).await.map(|()| true);
        }
        self.calls.insert(key, Some(call));
        started.map(|()| false)
    }

    /// A guest need not ask. One that has done what a rule denies does not get to go on.
    async fn check_was_allowed(&self, call: &GuestCall) -> Result<()> {
        let has_acted =
            call.kind == CallKind::Execute || call.edits() && call.progress == Progress::Completed;
        if !has_acted || call.recorded.is_none() || call.was_asked {
            return Ok(());
        }
        let setup = &self.runner.setup;
        let accesses = call.accesses(setup.workspace.as_ref()).await;
        let explanation = setup.rules.explain(call.tool().into(), &accesses).await;
        let is_denial = |it: &&Finding| it.action == Action::Deny && it.rule.is_some();
        let Some(denial) = explanation.findings.iter().find(is_denial) else { return Ok(()) };
        let message = format!(
            "{} made a call that a rule denies without asking first, so its turn was ended. \
             {} Look at what it did, and undo the turn if need be",
            self.model, denial.reason
        );
        Err(Failure::new(ErrorCode::Guest, message))
    }

    async fn record_start(&mut self, call: &mut GuestCall) -> Result<()> {
        if call.recorded.is_some() || call.is_ours {
            return Ok(());
        }
        let id = CallId::generate();
        self.record_call(call.as_tool_call(id.clone())).await?;
        call.recorded = Some(id.clone());
        let root = self.runner.setup.workspace.root();
        let (tool, label, preview) = (call.tool().to_owned(), call.label(root), call.preview(root));
        self.record(Event::CallStarted { call: id, tool, label, preview }).await?;
        self.runner.session.budget().take_step()
    }

    async fn record_result(&mut self, call: &GuestCall, effect: Option<Effect>) -> Result<()> {
        let Some(id) = call.recorded.clone() else { return Ok(()) };
        let runner = Arc::clone(&self.runner);
        let root = runner.setup.workspace.root();
        let mut changes =
            if call.may_write() { self.take_changes().await } else { Changes::default() };
        let mut view = None;
        if call.edits() {
            // Where the sandbox cannot tell who wrote a file, the call itself does.
            let named = call.paths(root);
            for file in changes.files.iter_mut().filter(|file| named.contains(&file.path)) {
                file.author = Author::Chat;
            }
            view = self.diff_of(&changes).await;
        }
        let bad_exit = call.exit_code().filter(|code| *code != 0);
        let status = match call.progress {
            _ if call.refusal.is_some() => CallStatus::Refused,
            // Some guests report a command that a stop has cut off as completed.
            _ if runner.cancel.is_cancelled() && call.kind == CallKind::Execute => {
                CallStatus::Interrupted
            }
            Progress::Completed if bad_exit.is_none() => CallStatus::Done,
            Progress::Completed | Progress::Failed => CallStatus::Failed,
            Progress::Pending | Progress::Running => CallStatus::Interrupted,
        };
        let mut text = call.refusal.clone().unwrap_or_else(|| call.result());
        if call.kind != CallKind::Read && !call.edits() {
            text = (runner.setup.passwords)().apply(&text).into_owned();
        }
        let text = shorten(&text, runner.turn_context().limits.bytes);
        let text = if text.trim().is_empty() { "(no output)" } else { &text };
        let result = Box::new(CallResult {
            status,
            view: view.or_else(|| call.preview(root)),
            note: bad_exit.map(|code| Note::new(Tone::Bad, format!("exit {code}"))),
            effects: effect.into_iter().collect(),
            changes,
            ..plain_result(call.tool(), CallStatus::Done, call.label(root), text)
        });
        self.record(Event::CallFinished { call: id, result }).await
    }

    async fn set_todos(&mut self, entries: Vec<PlanEntry>) -> Result<()> {
        let todos: Vec<Todo> = entries.into_iter().zip(1..).map(todo).collect();
        if todos == self.todos {
            return Ok(());
        }
        self.todos = todos.clone();
        let lines: Vec<&str> = todos.iter().map(|todo| todo.content.as_str()).collect();
        let text = format!("The todo list is:\n{}", lines.join("\n"));
        let result = CallResult {
            view: Some(View::Todos { todos: todos.clone() }),
            effects: vec![Effect::Todos { todos }],
            ..plain_result(
                "todowrite",
                CallStatus::Done,
                Label::new("Updating", "Updated", "the plan"),
                &text,
            )
        };
        self.record_whole_call(result).await
    }

    async fn record_whole_call(&mut self, result: CallResult) -> Result<()> {
        let call = CallId::generate();
        self.record_call(ToolCall::new(call.clone(), result.tool.clone(), "{}".to_owned())).await?;
        self.record(Event::CallFinished { call, result: Box::new(result) }).await
    }

    async fn record_reply(&mut self, call: Option<ToolCall>, finish: Finish) -> Result<()> {
        let [reasoning, text] = [&mut self.reasoning, &mut self.text].map(std::mem::take);
        let mut parts = Vec::new();
        if !reasoning.trim().is_empty() {
            parts.push(Part::Reasoning { text: reasoning, signature: None });
        }
        if !text.trim().is_empty() {
            parts.push(Part::text(text));
        }
        parts.extend(call.map(|call| Part::Call { call }));
        if parts.is_empty() {
            return Ok(());
        }
        let reply = Reply { model: self.model.clone(), parts, finish, usage: Usage::default() };
        // The log takes a reply as it is, and a guest's model may have seen a secret.
        let reply = self.runner.session.mask().apply_to_all(reply);
        let reply = reply.map_err(failure(ErrorCode::Internal))?;
        self.record(Event::Replied { reply, cost: None }).await
    }

    async fn record(&self, event: Event) -> Result<()> {
        let event = self.keys.apply_to_all(event).map_err(failure(ErrorCode::Internal))?;
        self.runner.session.record(event).await
    }

    /// Where no new checkpoint can be taken, the changes stay with the old one.
    async fn take_changes(&mut self) -> Changes {
        let scope = self.runner.project_scope(self.checkpoint_id, Vec::new());
        let Ok(next) = self.runner.setup.workspace.checkpoint(scope).await else {
            return Changes::default();
        };
        self.runner.session.renew_mask(self.runner.setup.workspace.as_ref()).await;
        self.runner.changes_since(std::mem::replace(&mut self.checkpoint, next)).await
    }

    /// What really changed, which a guest's own account may lack or get wrong.
    async fn diff_of(&self, changes: &Changes) -> Option<View> {
        let workspace = &self.runner.setup.workspace;
        let mut files = Vec::new();
        for change in net_changes(&changes.files).into_iter().take(MAX_DIFFS) {
            let mut versions = [None, None];
            for (bytes, version) in versions.iter_mut().zip([&change.before, &change.after]) {
                if let Some(version) = version {
                    *bytes = Some(workspace.content(version).await.ok()?);
                }
            }
            let path = display_path(workspace.root(), &change.path);
            files.push(porthole_text::diff(&path, versions[0].as_deref(), versions[1].as_deref()));
        }
        (!files.is_empty()).then_some(View::Diff { files })
    }
}

fn todo((entry, number): (PlanEntry, u32)) -> Todo {
    let status = match entry.status {
        Progress::Pending => TodoStatus::Pending,
        Progress::Running => TodoStatus::InProgress,
        Progress::Completed => TodoStatus::Completed,
        Progress::Failed => TodoStatus::Cancelled,
    };
    Todo { id: number.to_string(), content: entry.content, status, blocked_by: Vec::new() }
}
