//! One call, from the model's words to its plan, and from its output to its recorded result.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use parking_lot::Mutex;
use porthole_protocol::{
    CallId, CallResult, CallStatus, Changes, Content, Event, Failure, Label, ToolCall, View,
};
use porthole_tool::{
    InnerResult, Job, Output, Parsed, Plan, PrepareContext, Registered, ToolError,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::cap::{ReplyBudget, cap};
use super::head_start::HeadStart;
use super::ports::ports_of;
use crate::Turn;

pub(super) struct Call {
    pub turn: Arc<Turn>,
    pub id: CallId,
    /// Our name for the tool, where the model's is known.
    pub tool: String,
    /// Repaired, or the model's own text where that failed.
    pub arguments: Value,
    /// On the arguments that its tool does not have. It goes with the result.
    argument_note: Option<String>,
    /// Or why it cannot even be prepared.
    registered: Result<Arc<Registered>, Fault>,
    pub origin: Origin,
    /// How the person sees it. Its plan tells better than its arguments.
    pub shown: Mutex<Shown>,
    /// Off while the call is only being sized up.
    pub may_ask: AtomicBool,
    /// Fires when the call has its result, or the turn is stopped.
    pub ended: CancellationToken,
    /// Set with its recorded result, for the call that made it.
    pub result: OnceLock<InnerResult>,
    /// Its run from while the reply was streaming.
    pub head_start: Mutex<Option<HeadStart>>,
    /// What its subagent and its listeners did to files.
    adopted: Mutex<Changes>,
    budget: Arc<ReplyBudget>,
}

/// Who made a call.
#[derive(Clone)]
pub(super) struct Origin {
    /// Zero for the model's own calls.
    pub depth: usize,
    pub stop: CancellationToken,
    /// The call that a listener was hearing of when it made this one.
    pub listened_to: Option<Arc<Call>>,
}

enum Fault {
    Malformed(String),
    SwitchedOff,
}

#[derive(Clone)]
pub(super) struct Shown {
    pub label: Label,
    pub preview: Option<View>,
}

impl Call {
    pub async fn parse(
        turn: &Arc<Turn>,
        written: &ToolCall,
        may_be_cut: bool,
        budget: &Arc<ReplyBudget>,
        origin: Origin,
    ) -> Arc<Self> {
        let found = turn.find_tool(&written.name).await;
        let tool = found.as_ref().map_or(written.name.as_str(), |tool| tool.spec().name).to_owned();
        let (registered, arguments, argument_note) =
            match understand(turn, found, written, may_be_cut) {
                Ok((registered, Parsed { arguments, note })) => (Ok(registered), arguments, note),
                Err(fault) => (Err(fault), Value::from(written.arguments.as_str()), None),
            };
        let shown = Shown { label: label_before_plan(&tool, &arguments), preview: None };
        Arc::new(Self {
            turn: Arc::clone(turn),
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
            head_start: Mutex::default(),
            adopted: Mutex::default(),
            budget: Arc::clone(budget),
        })
    }

    pub fn inspect(self: &Arc<Self>) -> PrepareContext {
        let workspace = Arc::clone(&self.turn.setup.workspace);
        PrepareContext::new(workspace, self.turn.turn_context(), ports_of(self))
    }

    pub async fn prepare(self: &Arc<Self>) -> Result<Plan<Job>, ToolError> {
        let tool = match &self.registered {
            Ok(tool) => tool,
            Err(Fault::Malformed(why)) => return Err(ToolError::invalid(why)),
            Err(Fault::SwitchedOff) => {
                let why = format!("The rules deny the tool {}. Go on without it.", self.tool);
                return Err(ToolError::Refused(why));
            }
        };
        let inspect = self.inspect();
        let planning = surviving_panics(tool.prepare(self.arguments.clone(), &inspect));
        let plan = self.ended.run_until_cancelled(planning).await.ok_or(ToolError::Cancelled)??;
        *self.shown.lock() = Shown { label: plan.label.clone(), preview: plan.preview.clone() };
        Ok(plan)
    }

    pub async fn prepare_without_asking(self: &Arc<Self>) -> Result<Plan<Job>, ToolError> {
        self.may_ask.store(false, Ordering::Relaxed);
        let prepared = self.prepare().await;
        self.may_ask.store(true, Ordering::Relaxed);
        prepared
    }

    pub fn adopt(&self, changes: Changes) {
        self.adopted.lock().append(changes);
    }

    /// Records that the call did not run, and gives what the model is told.
    pub async fn fail(&self, error: ToolError) -> Result<String, Failure> {
        self.finish(Err(error), Changes::default()).await
    }

    /// Records the call's one result, and gives what the model is told.
    pub async fn finish(
        &self,
        outcome: Result<Output, ToolError>,
        mut changes: Changes,
    ) -> Result<String, Failure> {
        self.ended.cancel();
        changes.append(std::mem::take(&mut self.adopted.lock()));
        // A listener's changes follow those of the call that it heard, which is recorded later.
        if let Some(heard) = &self.origin.listened_to {
            heard.adopt(std::mem::take(&mut changes));
        }
        let status = self.status_of(&outcome);
        let mut output = outcome.unwrap_or_else(|error| Output::text(error.to_string()));
        if let Some(note) = &self.argument_note {
            output.text = format!("{}\n\n{note}", output.text);
        }
        // Before the cap, which saves the whole and could cut a secret in two.
        let mask = self.turn.session.renew_mask(self.turn.setup.workspace.as_ref()).await;
        let text = mask.apply(&output.text).into_owned();
        let limits = self.budget.claim(text.len());
        let told = cap(&self.turn, text, limits).await;

        let mut content = vec![Content::text(&told)];
        content.extend(output.images.iter().map(|image| Content::Image { image: image.clone() }));
        let failed = status != CallStatus::Done;
        self.result.get_or_init(|| InnerResult {
            text: told.clone(),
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
            note: output.note,
            effects: output.effects,
            changes,
        });
        self.turn.session.record(Event::CallFinished { call: self.id.clone(), result }).await?;
        Ok(told)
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

fn understand(
    turn: &Turn,
    tool: Result<Arc<Registered>, String>,
    written: &ToolCall,
    may_be_cut: bool,
) -> Result<(Arc<Registered>, Parsed), Fault> {
    let tool = tool.map_err(Fault::Malformed)?;
    if !turn.allows(&tool) {
        return Err(Fault::SwitchedOff);
    }
    // A repair would make half of a file look like all of it.
    if may_be_cut && serde_json::from_str::<Value>(&written.arguments).is_err() {
        let why = "Your reply reached its token limit in the middle of this call, so it did not \
                   run. Do the work in several smaller calls.";
        return Err(Fault::Malformed(why.to_owned()));
    }
    let parsed = tool.parse_as(&written.name, &written.arguments);
    Ok((tool, parsed.map_err(|error| Fault::Malformed(error.to_string()))?))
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
pub(super) async fn surviving_panics<T>(
    work: impl Future<Output = Result<T, ToolError>>,
) -> Result<T, ToolError> {
    let crashed = |_| Err(ToolError::invalid("The tool met a fault of its own. Try another way."));
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(crashed)
}
