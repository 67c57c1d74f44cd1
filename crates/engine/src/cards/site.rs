use std::sync::Arc;

use async_stream::stream;
use async_trait::async_trait;
use futures::stream::BoxStream;
use porthole_agent::ProjectNetwork;
use porthole_automation::Site;
use porthole_protocol::{
    Answer, Ask, ErrorCode, Image, PageLook, Prompt, Proof, ProofRun, Record, Seq, SessionId,
    TurnOptions,
};
use porthole_services::Services;
use porthole_workspace::{Command, Workspace};
use tokio::sync::broadcast::Receiver;
use tokio_util::sync::CancellationToken;

use crate::feed::{News, Notice};
use crate::masking::masked;
use crate::project::LoadedProject;
use crate::{Engine, Result, failure};

#[derive(Clone)]
pub(crate) struct ProjectSite {
    pub engine: Engine,
    pub project: LoadedProject,
}

#[async_trait]
impl Site for ProjectSite {
    fn workspace(&self) -> &Arc<dyn Workspace> {
        &self.project.workspace
    }

    fn home(&self) -> &Arc<dyn Workspace> {
        &self.project.home
    }

    fn gate(&self) -> Option<String> {
        self.project.gate(self.project.card.as_ref()?.choices.gate.as_deref())
    }

    fn services(&self) -> Services {
        self.engine.services(&self.project)
    }

    async fn ask(&self, ask: Ask) -> Option<Answer> {
        self.engine.network_of(&self.project).ask(ask).await
    }

    async fn accepted(&self, line: &str) -> Result<Command> {
        self.engine.accepted_command(&self.project, line).await
    }

    async fn start_turn(
        &self,
        session: &SessionId,
        mut prompt: Prompt,
        choices: &TurnOptions,
        stop: CancellationToken,
    ) -> Result<BoxStream<'static, Vec<Record>>> {
        let Self { engine, project } = self;
        engine.attach_loop(project, session, choices, &mut prompt).await?;
        let model = engine.chosen_model(project, session, choices).await?;
        let setup = engine.set_up_turn(project, session, choices, model).await?;
        let _opening = engine.turns.opening.lock(session).await;
        let last = engine.store.records(session, 0).await?.last().map_or(0, |record| record.seq);
        engine.start_turn(session, prompt, setup).await?;

        let over = CancellationToken::new();
        tokio::spawn(engine.clone().see_turn_out(session.clone(), stop, over.clone()));
        Ok(engine.clone().follow_turn(session.clone(), last, over))
    }

    async fn look(&self, url: &str, before: Option<&Image>) -> Result<PageLook> {
        let Self { engine, project } = self;
        let before = self.picture(before).await.map(|it| (it, &project.workspace));
        let seen = engine.guarded_browser_for(project).await?.capture(url, before).await;
        let seen = seen.map_err(failure(ErrorCode::Browser))?;
        let look = PageLook {
            url: url.to_owned(),
            image: seen.image,
            regions: seen.regions,
            console_errors: seen.console_errors,
            failed_requests: seen.failed_requests,
        };
        masked(project, look).await
    }

    async fn replay(&self, proof: Proof, recorded_at: &str, before: Option<ProofRun>) -> ProofRun {
        let run = self.replay_in_browser(proof, recorded_at, before).await;
        run.unwrap_or_else(|failure| ProofRun { message: failure.message, ..ProofRun::default() })
    }
}

impl Engine {
    async fn see_turn_out(self, id: SessionId, stop: CancellationToken, over: CancellationToken) {
        if stop.run_until_cancelled(self.turns.wait_for(&id)).await.is_none() {
            self.turns.stop_where(|turn| turn.id == id).await;
        }
        over.cancel();
    }

    fn follow_turn(
        self,
        id: SessionId,
        mut last: Seq,
        over: CancellationToken,
    ) -> BoxStream<'static, Vec<Record>> {
        let (mut notices, _) = self.feed.follow(&id);
        Box::pin(stream! {
            loop {
                let was_over = over.is_cancelled();
                let records = self.store.records(&id, last).await.unwrap_or_default();
                if let Some(newest) = records.last() {
                    last = newest.seq;
                    yield records;
                }
                if was_over {
                    break;
                }
                over.run_until_cancelled(next_record(&mut notices, &id)).await;
            }
        })
    }
}

/// Also returns when notices were missed.
async fn next_record(notices: &mut Receiver<Arc<Notice>>, id: &SessionId) {
    while let Ok(notice) = notices.recv().await {
        if notice.session == *id && matches!(notice.news, News::Record(_)) {
            return;
        }
    }
}
