//! One turn: its agent works, the checks run, and the turn's end is recorded.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use porthole_proofs::Prover;
use porthole_protocol::{ErrorCode, Event, Failure, Live, Outcome, Prompt};
use porthole_session::{AgentBackend, Session, StopReason};
use porthole_toolrun::{Background, ToolRunner};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::checks::Checks;
use crate::setup::TurnSetup;

const INTERNAL_ERROR: &str = "Porthole had an internal error. Send the prompt again, and please report this with what the log says";

pub(crate) struct Turn {
    session: Arc<Session>,
    background: Background,
    cancel: CancellationToken,
}

impl Turn {
    /// The prompt is stored when this returns.
    pub async fn begin(
        session: Arc<Session>,
        prompt: Prompt,
        setup: &TurnSetup,
        cancel: CancellationToken,
    ) -> Result<Self> {
        let (model, context) = setup.backend.model();
        let started = Event::TurnStarted {
            prompt,
            agent: setup.agent.clone(),
            model,
            preset: setup.preset,
            context,
            variant: setup.variant.clone(),
            mode: setup.request.state.mode,
        };
        session.renew_mask(setup.tools.workspace.as_ref()).await;
        session.record(started).await?;
        session.set_budget(setup.budget.clone());
        Ok(Self { session, background: Background::default(), cancel })
    }

    #[tracing::instrument(name = "session", skip_all, fields(id = %porthole_text::clip(self.session.id().as_str(), 16)))]
    pub async fn run(self, setup: TurnSetup) {
        let closing = setup.request.project.projects.closing.clone();
        let outcome = match AssertUnwindSafe(Box::pin(self.work(setup))).catch_unwind().await {
            Ok(Ok(Outcome::Done)) => return,
            Ok(Ok(Outcome::Stopped)) if closing.is_cancelled() => Outcome::Interrupted,
            Ok(Ok(outcome)) => outcome,
            Ok(Err(failure)) => Outcome::Failed { failure },
            Err(_) => {
                Outcome::Failed { failure: Failure::new(ErrorCode::Internal, INTERNAL_ERROR) }
            }
        };
        self.cancel.cancel();
        self.background.end().await;
        if let Err(failure) = self.session.end_turn(outcome).await {
            self.session.live(Live::Aborted { failure });
        }
    }

    /// With `Done`, the turn's end is recorded already.
    async fn work(&self, mut setup: TurnSetup) -> Result<Outcome> {
        loop {
            let TurnSetup { tools, backend, request, replays_proofs, .. } = setup;
            let session = Arc::clone(&self.session);
            let runner =
                ToolRunner::new(session, tools, self.background.clone(), self.cancel.clone());
            let checks = Checks::new(&runner, replays_proofs.then_some(Prover(&request.project)));
            let mut backend = backend.start(Arc::clone(&runner));
            let reason = self.run_until_checked(backend.as_mut(), checks).await;
            let released = backend.release().await;
            match reason.and_then(|reason| released.map(|()| reason))? {
                StopReason::Done => return Ok(Outcome::Done),
                StopReason::Cancelled => return Ok(Outcome::Stopped),
                StopReason::Reconfigure => {}
            }
            let state = self.session.conversation().state.clone();
            // Boxed, since its future is so large that copies of it would overflow the stack.
            let setting_up = Box::pin(request.reconfigure(state));
            match self.cancel.run_until_cancelled(setting_up).await {
                Some(next) => setup = next?,
                None => return Ok(Outcome::Stopped),
            }
        }
    }

    async fn run_until_checked(
        &self,
        backend: &mut dyn AgentBackend,
        mut checks: Checks<'_>,
    ) -> Result<StopReason> {
        loop {
            let reason = backend.run().await?;
            if reason != StopReason::Done {
                return Ok(reason);
            }
            if !checks.pass().await? {
                continue;
            }
            backend.release().await?;
            // A prompt that was typed during the last reply keeps the turn going.
            let done = Event::TurnEnded { outcome: Outcome::Done };
            if self.session.record_if(|now| now.queued.is_empty(), done).await? {
                return Ok(reason);
            }
        }
    }
}
