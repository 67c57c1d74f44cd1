//! One prompt to a guest, until it answers.

use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::{CallId, Effect, ErrorCode, Failure, Mode, failure};
use porthole_toolrun::ToolRunner;
use porthole_toolserver::{ToolReply, ToolRequest, run_tool};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::connection::{Fault, Incoming};
use crate::launch::{Opened, Process};
use crate::messages::{INVALID_PARAMS, PermissionOption, PermissionRequest};
use crate::permission::{Decision, decide};
use crate::transcript::Transcript;

/// How long a guest has to answer a stop, before it is ended.
const STOP_TIME: Duration = Duration::from_secs(3);
/// A line that is no message, and then this much silence, was its answer.
const GARBAGE_TIMEOUT: Duration = Duration::from_secs(30);
/// A command may be silent for this many times as long as a model.
const CALL_PATIENCE: u32 = 3;

pub(crate) enum Ending {
    /// With the protocol's stop reason.
    Answered(String),
    Broke(Fault),
}

pub(crate) struct Exchange<'a> {
    runner: &'a Arc<ToolRunner>,
    process: &'a mut Process,
    opened: &'a mut Opened,
    transcript: &'a mut Transcript,
    timeout: Duration,
    /// The permissions that are being decided, and our tools that run.
    tasks: JoinSet<Result<Option<Permission>>>,
    /// Our tools run one at a time, since they share a browser.
    tool_turn: Arc<tokio::sync::Mutex<()>>,
    /// Fires when the guest is asked to end the prompt, or has.
    ending: CancellationToken,
    /// What the guest is to be told next. The protocol's answer to an ask holds no words.
    pub notes: Vec<Note>,
    /// We asked the guest to end the prompt, so that it can be told something.
    pub was_interrupted: bool,
    /// The guest has to start again, outside its plan mode.
    pub has_accepted_plan: bool,
}

pub(crate) struct Note {
    pub text: String,
    /// It holds the user's own words, which the guest must hear before it goes on.
    pub is_users: bool,
}

struct Permission {
    request: Value,
    call: String,
    options: Vec<PermissionOption>,
    decision: Decision,
}

impl<'a> Exchange<'a> {
    pub fn new(
        runner: &'a Arc<ToolRunner>,
        process: &'a mut Process,
        opened: &'a mut Opened,
        transcript: &'a mut Transcript,
        timeout: Duration,
    ) -> Self {
        Self {
            runner,
            process,
            opened,
            transcript,
            timeout,
            tasks: JoinSet::new(),
            tool_turn: Arc::default(),
            ending: runner.cancel.child_token(),
            notes: Vec::new(),
            was_interrupted: false,
            has_accepted_plan: false,
        }
    }

    /// When it returns, each call of our tools has its result.
    pub async fn run(&mut self, prompt: Vec<Value>) -> Result<Ending> {
        let params = json!({ "sessionId": self.opened.session.id, "prompt": prompt });
        let asked = self.process.connection.request("session/prompt", params);
        let ending = self.follow(asked).await;
        self.ending.cancel();
        while let Some(joined) = self.tasks.join_next().await {
            if let Some(permission) = joined.map_err(failure(ErrorCode::Internal))?? {
                let outcome = Decision::Cancelled.outcome(&[]);
                self.process.connection.respond(&permission.request, outcome);
            }
        }
        ending
    }

    async fn follow(&mut self, asked: u64) -> Result<Ending> {
        let (mut heard, mut stopped) = (Instant::now(), None);
        loop {
            let patience = self.patience();
            let deadline = stopped.map_or(heard + patience, |at| at + STOP_TIME);
            tokio::select! {
                biased;
                () = self.runner.cancel.cancelled(), if stopped.is_none() => {
                    self.interrupt();
                    stopped = Some(Instant::now());
                }
                () = sleep_until(deadline) => {
                    let waits_for_us = !self.tasks.is_empty() || self.process.waits_for_a_host();
                    if stopped.is_some() || !waits_for_us {
                        return Ok(Ending::Broke(self.process.connection.silence(patience)));
                    }
                }
                Some(joined) = self.tasks.join_next() => {
                    if let Some(permission) = joined.map_err(failure(ErrorCode::Internal))?? {
                        self.answer(permission).await?;
                    }
                }
                incoming = self.process.connection.next() => match incoming {
                    Ok(Incoming::Response { id, result }) if id == asked => return Ok(ending_of(result)),
                    Ok(incoming) => self.receive(incoming).await?,
                    Err(fault) => return Ok(Ending::Broke(fault)),
                },
                Some(request) = self.opened.tool_requests.recv() => self.start_tool(request).await?,
            }
            heard = Instant::now();
        }
    }

    fn patience(&self) -> Duration {
        if self.transcript.has_open_calls() {
            self.timeout * CALL_PATIENCE
        } else if self.process.connection.ends_in_garbage() {
            self.timeout.min(GARBAGE_TIMEOUT)
        } else {
            self.timeout
        }
    }

    async fn receive(&mut self, incoming: Incoming) -> Result<()> {
        match incoming {
            Incoming::Notification { method, mut params } if method == "session/update" => {
                let update = params.get_mut("update").map(Value::take).unwrap_or_default();
                let Ok(update) = serde_json::from_value(update) else { return Ok(()) };
                if self.transcript.apply(update).await? {
                    self.after_call().await?;
                }
            }
            Incoming::Request { id, method, params } if method == "session/request_permission" => {
                match serde_json::from_value(params) {
                    Ok(request) => self.start_deciding(id, request).await?,
                    Err(error) => {
                        let connection = &self.process.connection;
                        connection.respond_with_error(&id, INVALID_PARAMS, &error.to_string());
                    }
                }
            }
            Incoming::Request { id, method, .. } => self.process.connection.decline(&id, &method),
            Incoming::Notification { .. } | Incoming::Response { .. } | Incoming::Stray => {}
        }
        Ok(())
    }

    /// The protocol takes no words in mid-prompt, so the prompt is ended between two calls.
    async fn after_call(&mut self) -> Result<()> {
        for note in self.process.connection.take_sandbox_notes() {
            self.transcript.notice(note).await?;
        }
        let is_steered = !self.runner.session.conversation().queued.is_empty();
        let has_words = is_steered || self.notes.iter().any(|note| note.is_users);
        if has_words && !self.transcript.has_open_calls() {
            self.interrupt();
        }
        Ok(())
    }

    fn interrupt(&mut self) {
        if !std::mem::replace(&mut self.was_interrupted, true) {
            let params = json!({ "sessionId": self.opened.session.id });
            self.process.connection.notify("session/cancel", params);
        }
        self.ending.cancel();
    }

    async fn start_deciding(&mut self, id: Value, request: PermissionRequest) -> Result<()> {
        let PermissionRequest { tool_call, options } = request;
        if self.ending.is_cancelled() {
            self.process.connection.respond(&id, Decision::Cancelled.outcome(&options));
            return Ok(());
        }
        let key = tool_call.tool_call_id.clone();
        let call = self.transcript.call_to_permit(tool_call).await?;
        let deciding = decide(self.runner, call, self.ending.clone()).await;
        self.tasks.spawn(async move {
            Ok(Some(Permission { request: id, call: key, options, decision: deciding.await }))
        });
        Ok(())
    }

    async fn answer(&mut self, permission: Permission) -> Result<()> {
        let Permission { request, call, options, decision } = permission;
        let outcome = decision.outcome(&options);
        match decision {
            Decision::Refused { text } => {
                let is_users = text.contains(porthole_toolrun::USERS_REASON);
                self.notes.push(Note { text: format!("Your call did not run. {text}"), is_users });
                self.transcript.note_refusal(&call, text);
            }
            Decision::PlanAccepted(plan) => {
                let text = format!(
                    "The user accepted this plan, and plan mode is over. Carry it out.\n\
                     <plan>\n{plan}\n</plan>"
                );
                self.notes.push(Note { text, is_users: true });
                self.transcript
                    .finish_early(&call, Effect::ModeChanged { mode: Mode::Edit })
                    .await?;
                self.has_accepted_plan = true;
                self.interrupt();
            }
            Decision::Allowed | Decision::Cancelled => {}
        }
        self.process.connection.respond(&request, outcome);
        Ok(())
    }

    async fn start_tool(&mut self, request: ToolRequest) -> Result<()> {
        if self.ending.is_cancelled() {
            request.answer(ToolReply::failure("This call was not run, since the turn is ending."));
            return Ok(());
        }
        self.runner.session.budget().take_step()?;
        let id = CallId::generate();
        self.transcript.record_call(request.to_record(id.clone(), &self.runner.session)).await?;
        let (runner, turn) = (Arc::clone(self.runner), Arc::clone(&self.tool_turn));
        let ending = self.ending.clone();
        self.tasks.spawn(async move {
            let _turn = turn.lock().await;
            let reply = run_tool(&runner, id, &request, &ending).await?;
            request.answer(reply);
            Ok::<_, Failure>(None)
        });
        Ok(())
    }
}

fn ending_of(result: std::result::Result<Value, crate::messages::RpcError>) -> Ending {
    match result {
        Ok(answer) => match answer["stopReason"].as_str() {
            Some(reason) => Ending::Answered(reason.to_owned()),
            None => Ending::Broke(Fault::Garbage),
        },
        Err(error) => Ending::Broke(Fault::Refused(error)),
    }
}
