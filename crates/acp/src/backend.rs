//! A guest as the agent of a turn. Its process lasts for the turn, and its session for the chat.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{ErrorCode, Event, Failure, Finish, Mode};
use porthole_session::{AgentBackend, StopReason};
use porthole_toolrun::ToolRunner;

use crate::Result;
use crate::connection::Fault;
use crate::exchange::{Ending, Exchange, Note};
use crate::guest::Guest;
use crate::launch::{Opened, Process};
use crate::messages::{AUTH_REQUIRED, RpcError, VERSION};
use crate::prompt::{self, Framing};
use crate::transcript::Transcript;

/// A guest that keeps asking for what is refused is told why only so often in a turn.
const MAX_TOLD_REFUSALS: usize = 10;

pub struct GuestSetup {
    pub guest: Guest,
    /// What the guest is told of Porthole, the mode and the gate.
    pub introduction: String,
    pub mode: Mode,
    /// The preset or a rule stops some commands or edits, so the guest has to ask about them.
    pub must_ask: bool,
    /// The project's settings wait for trust, so the guest must not act on its own ones either.
    pub waits_for_trust: bool,
    pub variant: Option<String>,
    /// The sandbox keeps the project as it is.
    pub read_only: bool,
}

pub struct GuestBackend {
    runner: Arc<ToolRunner>,
    setup: GuestSetup,
    running: Option<Running>,
    told_refusals: HashSet<String>,
}

struct Running {
    process: Process,
    transcript: Transcript,
    /// None until its session is open.
    opened: Option<Opened>,
    was_prompted: bool,
}

enum Step {
    Done,
    /// The log has something that the guest is still to be told.
    Again,
    Broke(Fault),
}

impl GuestBackend {
    pub fn new(runner: Arc<ToolRunner>, setup: GuestSetup) -> Self {
        runner.send_images();
        Self { runner, setup, running: None, told_refusals: HashSet::new() }
    }

    /// Gives the fault of a guest that did not come up.
    async fn start(&mut self) -> Result<Option<Fault>> {
        let Self { runner, setup, .. } = self;
        let (session, folder) = (&runner.session, runner.setup.workspace.root());
        let records = session.store().records(session.id(), 0).await?;
        let earlier = prompt::session_to_resume(&records, &setup.guest, session.id(), folder);
        drop(records);
        let transcript = Transcript::begin(runner, &setup.guest).await?;
        let starting = Process::start(runner, setup, transcript.checkpoint_id);
        let Some(started) = runner.cancel.run_until_cancelled(starting).await else {
            return Ok(None);
        };
        let (process, listener) = started?;
        let running =
            self.running.insert(Running { process, transcript, opened: None, was_prompted: false });
        let opening = running.process.open(runner, setup, listener, earlier);
        match runner.cancel.run_until_cancelled(opening).await {
            Some(Ok(opened)) => running.opened = Some(opened),
            Some(Err(fault)) => return Ok(Some(fault)),
            None => {}
        }
        Ok(None)
    }

    async fn prompt(&mut self) -> Result<Step> {
        let Self { runner, setup, running, told_refusals } = self;
        let Some(Running { process, transcript, opened: Some(opened), was_prompted }) = running
        else {
            return Ok(Step::Again);
        };
        let (session, title) = (&runner.session, &setup.guest.title);
        let is_first = !std::mem::replace(was_prompted, true);
        let framing = Framing {
            introduction: is_first.then_some(setup.introduction.as_str()),
            lacks_history: is_first && opened.is_new,
            takes_images: opened.takes_images,
        };
        let (blocks, lacks_images) = prompt::blocks(session, framing).await;
        let no_images =
            lacks_images.then(|| format!("{title} takes no images, so it got only the text."));
        for notice in opened.notices.drain(..).chain(no_images) {
            transcript.notice(notice).await?;
        }
        session.record(Event::GuestPrompted { session: opened.session.clone() }).await?;

        let mut exchange = Exchange::new(runner, process, opened, transcript, setup.guest.timeout);
        let ending = exchange.run(blocks).await?;
        let Exchange { notes, was_interrupted, has_accepted_plan, .. } = exchange;
        let reason = match ending {
            Ending::Answered(reason) => reason,
            // Some agents answer a cancellation with an error.
            Ending::Broke(Fault::Refused(_)) if was_interrupted => "cancelled".to_owned(),
            Ending::Broke(fault) => return Ok(Step::Broke(fault)),
        };
        let finish = match reason.as_str() {
            "max_tokens" => Finish::Length,
            "cancelled" => Finish::Stopped,
            _ => Finish::Complete,
        };
        let is_cut = reason == "cancelled";
        // Some guests end their work at a refusal. One that has gone on needs only the user's words.
        let has_given_up = is_cut || transcript.is_silent();
        transcript.settle(finish).await?;
        let mut goes_on = is_cut && was_interrupted;
        for Note { text, is_users } in notes {
            let has_room = told_refusals.len() < MAX_TOLD_REFUSALS;
            if is_users || has_given_up && has_room && told_refusals.insert(text.clone()) {
                session.record(Event::Reported { text }).await?;
                goes_on = true;
            }
        }
        let obstacle = match reason.as_str() {
            "refusal" => "refused to go on",
            "max_turn_requests" => "reached its own limit of steps",
            "cancelled" if !goes_on && !runner.cancel.is_cancelled() => "stopped by itself",
            _ => "",
        };
        if !obstacle.is_empty() {
            let message = format!("{title} {obstacle}. Send a prompt to go on");
            return Err(Failure::new(ErrorCode::Limit, message));
        }
        if has_accepted_plan {
            self.release().await?;
        }
        Ok(if goes_on { Step::Again } else { Step::Done })
    }

    /// Ends the guest, since only then are its last lines known.
    async fn failure_for(&mut self, fault: Fault) -> Failure {
        let Guest { name, title, .. } = &self.setup.guest;
        let advice = || self.setup.guest.sign_in_advice();
        let mut message = match &fault {
            Fault::Ended => format!("{title} ended before it answered. Send the prompt again"),
            Fault::Garbage => format!(
                "{title} does not speak the Agent Client Protocol, or broke it. Update it, or check \
                 acp.{name}.command in the config"
            ),
            Fault::TooLong => {
                format!("{title} sent a message of over 64 MB. Send the prompt again")
            }
            Fault::Silent(time) => format!(
                "{title} did not answer for {} seconds, and was ended. Send the prompt again",
                time.as_secs()
            ),
            Fault::Refused(error) if error.code == AUTH_REQUIRED => {
                format!("{title} is not signed in ({}). {}", describe(error), advice())
            }
            Fault::Refused(error) => format!("{title} failed: {}", describe(error)),
            Fault::Version(version) => format!(
                "{title} speaks version {version} of the Agent Client Protocol, and Porthole speaks \
                 version {VERSION}. Update the older of the two"
            ),
            Fault::NoSuchModel { offered } if offered.is_empty() => {
                format!("{title} offers no choice of model. Use acp/{name}")
            }
            Fault::NoSuchModel { offered } => {
                format!("{title} has no such model. After acp/{name}/, write one of: {offered}")
            }
        };
        if let Some(Running { process, transcript, .. }) = &mut self.running {
            // Of a guest that we end ourselves, the exit code says nothing.
            let mut lines = process.connection.last_lines();
            process.connection.close().await;
            if matches!(fault, Fault::Ended) {
                lines = process.connection.last_lines();
            }
            if !lines.is_empty() {
                message += &format!("\n\nIts last lines:\n{}", lines.join("\n"));
            }
            message = transcript.hide_keys(&message);
        }
        Failure::new(ErrorCode::Guest, message)
    }
}

#[async_trait]
impl AgentBackend for GuestBackend {
    async fn run(&mut self) -> Result<StopReason> {
        let runner = Arc::clone(&self.runner);
        let session = &runner.session;
        while !runner.cancel.is_cancelled() {
            session.budget().check()?;
            session.record_if(|now| !now.queued.is_empty(), Event::PromptsDelivered).await?;
            if runner.needs_new_setup() {
                return Ok(StopReason::Reconfigure);
            }
            let step = match self.running {
                Some(_) => Box::pin(self.prompt()).await?,
                None => Box::pin(self.start()).await?.map_or(Step::Again, Step::Broke),
            };
            match step {
                _ if runner.cancel.is_cancelled() => break,
                Step::Done if session.conversation().queued.is_empty() => {
                    return Ok(StopReason::Done);
                }
                Step::Done | Step::Again => {}
                Step::Broke(fault) => return Err(self.failure_for(fault).await),
            }
        }
        Ok(StopReason::Cancelled)
    }

    async fn release(&mut self) -> Result<()> {
        let Some(Running { mut process, mut transcript, .. }) = self.running.take() else {
            return Ok(());
        };
        process.connection.close().await;
        let notes = process.connection.take_sandbox_notes();
        drop(process);
        transcript.settle(Finish::Stopped).await?;
        for note in notes {
            transcript.notice(note).await?;
        }
        Ok(())
    }
}

/// Agents put the cause of an "Internal error" in its data.
fn describe(RpcError { message, data, .. }: &RpcError) -> String {
    const MAX_BYTES: usize = 1500;
    let detail = [data, &data["details"], &data["message"]].into_iter().find_map(|it| it.as_str());
    let text = match detail.filter(|detail| !message.contains(detail)) {
        Some(detail) => format!("{message}: {detail}"),
        None => message.clone(),
    };
    porthole_text::clip(&text, MAX_BYTES).into_owned()
}
