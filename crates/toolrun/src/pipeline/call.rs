//! One call, from the model's words to its plan, and from its output to its recorded result.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use parking_lot::Mutex;
use porthole_protocol::{
    Access, CallId, CallResult, CallStatus, Changes, Content, Effect, Event, Failure, HookEvent,
    Label, Note, ToolCall, View,
};
use porthole_tool::{
    InnerResult, Output, Parsed, Plan, PrepareContext, PreparedCall, Registered, Spec, ToolError,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::cap::{ReplyBudget, cap};
use super::ports::ports_of;
use super::speculation::SpeculativeRun;
use crate::runner::ToolRunner;

pub(super) struct Call {
    pub runner: Arc<ToolRunner>,
    pub id: CallId,
    /// Our name for the tool, where the model's is known.
    pub tool: String,
    /// Repaired, or the model's own text where that failed.
    pub arguments: Value,
    /// A note on the arguments that the tool does not have. It goes with the result.
    argument_note: Option<String>,
    /// The tool, or why the call cannot even be prepared.
    registered: Result<Arc<Registered>, ParseFailure>,
    pub origin: Origin,
    /// How the person sees it. Its plan tells better than its arguments.
    pub shown: Mutex<Presentation>,
    /// False while the call is prepared only to see whether it may overlap others.
    pub may_ask: AtomicBool,
    /// Fires when the call has its result, or the turn is stopped.
    pub ended: CancellationToken,
    /// The recorded result, for the outer call that made this one.
    pub result: OnceLock<InnerResult>,
    /// The run that began while the reply was still streaming.
    pub speculative_run: Mutex<Option<SpeculativeRun>>,
    /// What its subagent and its hooks did to files.
    inner_changes: Mutex<Changes>,
    /// What the user's hooks did to files before it ran.
    earlier_changes: Mutex<Changes>,
    /// What the user's hooks add to its result.
    pub hook_notes: Mutex<Vec<String>>,
    /// What the user is told of a hook that failed.
    pub hook_warning: Mutex<Option<Note>>,
    /// Its subagent changed the settings, which the parent then reads again.
    pub changed_settings: AtomicBool,
    /// The call only reads or edits source files, whose text the model needs as it is.
    shows_source: AtomicBool,
    budget: Arc<ReplyBudget>,
}

/// Who made a call.
#[derive(Clone)]
pub(super) struct Origin {
    /// Zero for the model's own calls.
    pub depth: usize,
    pub stop: CancellationToken,
    /// The call that a hook was running of when it made this one.
    pub hooked_call: Option<Arc<Call>>,
}

enum ParseFailure {
    Malformed(String),
    SwitchedOff,
}

#[derive(Clone)]
pub(super) struct Presentation {
    pub label: Label,
    pub preview: Option<View>,
}

impl Call {
    pub async fn parse(
        runner: &Arc<ToolRunner>,
        written: &ToolCall,
        may_be_cut: bool,
        budget: &Arc<ReplyBudget>,
        origin: Origin,
    ) -> Arc<Self> {
        let found = runner.find_tool(&written.name).await;
        let tool = found.as_ref().map_or(written.name.as_str(), |tool| tool.spec().name).to_owned();
        let (registered, arguments, argument_note) =
            match parse_arguments(runner, found, written, may_be_cut) {
                Ok((registered, Parsed { arguments, note })) => (Ok(registered), arguments, note),
                Err(fault) => (Err(fault), Value::from(written.arguments.as_str()), None),
            };
        let shown = Presentation { label: label_before_plan(&tool, &arguments), preview: None };
        Arc::new(Self {
            runner: Arc::clone(runner),
            id: written.id.clone(),
            tool,
            arguments,
            argument_note,
            registered,
            shown: Mutex::new(shown),
            may_ask: AtomicBool::new(true),
            ended: origin.stop.child_token(),
            origin,
            result: OnceLock::new(),
            speculative_run: Mutex::default(),
            inner_changes: Mutex::default(),
            earlier_changes: Mutex::default(),
            hook_notes: Mutex::default(),
            hook_warning: Mutex::default(),
            changed_settings: AtomicBool::new(false),
            shows_source: AtomicBool::new(false),
            budget: Arc::clone(budget),
        })
    }

    /// A call that could not be parsed has the default spec, under the name that it used.
    pub fn spec(&self) -> Spec<'_> {
        self.registered.as_ref().map_or(Spec::new(&self.tool, ""), |tool| tool.spec())
    }

    pub fn prepare_context(self: &Arc<Self>) -> PrepareContext {
        let workspace = Arc::clone(&self.runner.setup.workspace);
        PrepareContext::new(workspace, self.runner.turn_context(), ports_of(self))
    }

    pub async fn prepare(self: &Arc<Self>) -> Result<Plan<PreparedCall>, ToolError> {
        let tool = match &self.registered {
            Ok(tool) => tool,
            Err(ParseFailure::Malformed(why)) => return Err(ToolError::invalid(why)),
            Err(ParseFailure::SwitchedOff) => {
                let why = format!("The rules deny the tool {}. Go on without it.", self.tool);
                return Err(ToolError::Refused(why));
            }
        };
        let cx = self.prepare_context();
        let planning = catch_panic(tool.prepare(self.arguments.clone(), &cx));
        let plan = self.ended.run_until_cancelled(planning).await.ok_or(ToolError::Cancelled)??;
        *self.shown.lock() =
            Presentation { label: plan.label.clone(), preview: plan.preview.clone() };
        let shows_source = !plan.accesses.is_empty() && plan.accesses.iter().all(is_source_file);
        self.shows_source.store(shows_source, Ordering::Relaxed);
        Ok(plan)
    }

    pub async fn prepare_without_asking(self: &Arc<Self>) -> Result<Plan<PreparedCall>, ToolError> {
        self.may_ask.store(false, Ordering::Relaxed);
        let prepared = self.prepare().await;
        self.may_ask.store(true, Ordering::Relaxed);
        prepared
    }

    pub fn add_changes(&self, changes: Changes) {
        self.inner_changes.lock().append(changes);
    }

    pub fn add_hook_changes(&self, changes: Changes, event: HookEvent) {
        match event {
            HookEvent::PreToolUse => self.earlier_changes.lock().append(changes),
            _ => self.add_changes(changes),
        }
    }

    pub fn add_hook_note(&self, note: String) {
        self.hook_notes.lock().extend(Some(note).filter(|note| !note.is_empty()));
    }

    /// Records that the call did not run, and gives what the model is told.
    pub async fn fail(&self, error: ToolError) -> Result<String, Failure> {
        self.finish(Err(error), Changes::default()).await
    }

    /// Records the call's one result, and gives what the model is told.
    pub async fn finish(
        &self,
        outcome: Result<Output, ToolError>,
        own_changes: Changes,
    ) -> Result<String, Failure> {
        self.ended.cancel();
        let mut changes = std::mem::take(&mut *self.earlier_changes.lock());
        changes.append(own_changes);
        changes.append(std::mem::take(&mut self.inner_changes.lock()));
        // A hook's changes follow those of the call that it hooked, which is recorded later.
        if let Some(hooked) = &self.origin.hooked_call {
            hooked.add_changes(std::mem::take(&mut changes));
        }
        let status = self.status_of(&outcome);
        let mut output = outcome.unwrap_or_else(|error| Output::text(error.to_string()));
        if self.changed_settings.load(Ordering::Relaxed) {
            output.effects.push(Effect::SettingsChanged);
        }
        if let Some(note) = &self.argument_note {
            output.text = format!("{}\n\n{note}", output.text);
        }
        // Before the cap, which saves the whole and could cut a secret in two.
        let mask = self.runner.session.renew_mask(self.runner.setup.workspace.as_ref()).await;
        let mut text = mask.apply(&output.text).into_owned();
        if !self.shows_source.load(Ordering::Relaxed) {
            text = (self.runner.setup.passwords)().apply(&text).into_owned();
        }
        let limits = self.budget.claim(text.len());
        let result_text = cap(&self.runner, text, limits).await;

        let mut content = vec![Content::text(&result_text)];
        content.extend(output.images.iter().map(|image| Content::Image { image: image.clone() }));
        let failed = status != CallStatus::Done;
        self.result.get_or_init(|| InnerResult {
            text: result_text.clone(),
            images: output.images,
            failed,
        });
        let shown = self.shown.lock().clone();
        let result = Box::new(CallResult {
            tool: self.tool.clone(),
            status,
            label: output.label.unwrap_or(shown.label),
            content,
            view: output.view.or(shown.preview),
            note: self.hook_warning.lock().take().or(output.note),
            effects: output.effects,
            changes,
        });
        self.runner.session.record(Event::CallFinished { call: self.id.clone(), result }).await?;
        Ok(result_text)
    }

    fn status_of(&self, outcome: &Result<Output, ToolError>) -> CallStatus {
        match outcome {
            Ok(output) if !output.failed => CallStatus::Done,
            Err(ToolError::Refused(_)) => CallStatus::Refused,
            _ if self.origin.stop.is_cancelled() => CallStatus::Interrupted,
            _ => CallStatus::Failed,
        }
    }
}

fn parse_arguments(
    runner: &ToolRunner,
    tool: Result<Arc<Registered>, String>,
    written: &ToolCall,
    may_be_cut: bool,
) -> Result<(Arc<Registered>, Parsed), ParseFailure> {
    let tool = tool.map_err(ParseFailure::Malformed)?;
    if !runner.allows(&tool) {
        return Err(ParseFailure::SwitchedOff);
    }
    // A repair would make half of a file look like all of it.
    if may_be_cut && serde_json::from_str::<Value>(&written.arguments).is_err() {
        let why = "Your reply reached its token limit in the middle of this call, so it did not \
                   run. Do the work in several smaller calls.";
        return Err(ParseFailure::Malformed(why.to_owned()));
    }
    let parsed = tool.parse_as(&written.name, &written.arguments);
    Ok((tool, parsed.map_err(|error| ParseFailure::Malformed(error.to_string()))?))
}

/// A log is no source file: an app may have written a password into it. A search may cover logs.
fn is_source_file(access: &Access) -> bool {
    let (Access::Read { key: "read", path } | Access::Write { path }) = access else {
        return false;
    };
    let is_in_logs = path.parent().is_some_and(|it| it.ends_with("log") || it.ends_with("logs"));
    !is_in_logs && path.extension().is_none_or(|it| it != "log" && it != "out")
}

/// A tool's first argument is what it acts on.
fn label_before_plan(tool: &str, arguments: &Value) -> Label {
    const MAX_SUBJECT: usize = 120;
    let first = arguments.as_object().and_then(|fields| fields.values().next()?.as_str());
    let line = first.and_then(|text| text.lines().next()).unwrap_or_default();
    let subject: String = line.chars().take(MAX_SUBJECT).collect();
    Label::new(&format!("Calling {tool}"), &format!("Called {tool}"), subject)
}

/// A fault in one tool ends its call, not the turn.
pub(super) async fn catch_panic<T>(
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    let crashed = |_| Err(ToolError::invalid("The tool had an internal error. Try another way."));
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(crashed)
}
