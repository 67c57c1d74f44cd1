use porthole_protocol::request::{
    AnswerAsk, DeleteSession, GetPage, GetRecords, ListSessions, LocateSession, RenameSession,
    StopTurn, TightenPreset,
};
use porthole_protocol::{ErrorCode, Failure, Record, SessionId, SessionSummary};

use super::bad_request;
use crate::folders::resolved;
use crate::{Engine, Handle, Result};

const MAX_TITLE_LETTERS: usize = 200;

impl Handle for LocateSession {
    async fn handle(self, engine: &Engine) -> Result<Option<String>> {
        Ok(engine.workspace_for(&self.session).await?.location().map(str::to_owned))
    }
}

impl Handle for ListSessions {
    async fn handle(self, engine: &Engine) -> Result<Vec<SessionSummary>> {
        let stored = engine.store.sessions(&resolved(&self.project)).await?;
        Ok(stored.into_iter().map(|session| engine.with_activity(session)).collect())
    }
}

impl Handle for GetRecords {
    async fn handle(self, engine: &Engine) -> Result<Vec<Record>> {
        engine.store.session(&self.session).await?;
        Ok(engine.store.records(&self.session, 0).await?)
    }
}

impl Handle for GetPage {
    async fn handle(self, engine: &Engine) -> Result<Vec<Record>> {
        let Self { session, first, last } = self;
        engine.store.session(&session).await?;
        Ok(engine.store.records_until(&session, first.saturating_sub(1), last).await?)
    }
}

impl Handle for StopTurn {
    async fn handle(self, engine: &Engine) -> Result<()> {
        engine.turns.stop_where(|turn| turn.id == self.session).await;
        // Fails as busy where the turn runs in another process, and ends one that crashed there.
        let _opening = engine.turns.opening.lock(&self.session).await;
        if engine.turns.active(&self.session).await.is_none() {
            engine.open_session(&self.session).await?;
        }
        Ok(())
    }
}

impl Handle for TightenPreset {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let running = engine.turns.active(&self.session).await;
        if let Some(session) = running {
            session.tighten_preset(self.preset);
            return Ok(());
        }
        let _opening = engine.turns.opening.lock(&self.session).await;
        match engine.turns.active(&self.session).await {
            Some(session) => session.tighten_preset(self.preset),
            // Fails as busy where the turn runs in another process, which this cannot reach.
            None => drop(engine.store.lock_session(&self.session).await?),
        }
        Ok(())
    }
}

impl Handle for AnswerAsk {
    async fn handle(self, engine: &Engine) -> Result<()> {
        engine.require_person()?;
        let Some(session) = &self.session else {
            return engine.asks.answer(&self.id, &self.answer);
        };
        let session = engine.turns.active(session).await.ok_or_else(|| {
            let message = "That turn does not run here. Answer where it was started";
            Failure::new(ErrorCode::NotFound, message)
        })?;
        session.answer(&self.id, self.answer).await
    }
}

impl Handle for RenameSession {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let title = self.title.trim();
        if title.is_empty() || title.chars().count() > MAX_TITLE_LETTERS {
            return Err(bad_request(format!(
                "Give it a title of 1 to {MAX_TITLE_LETTERS} letters"
            )));
        }
        engine.store.rename_session(&self.session, title).await?;
        engine.feed.note_change();
        Ok(())
    }
}

impl Handle for DeleteSession {
    async fn handle(self, engine: &Engine) -> Result<()> {
        engine.turns.stop_where(|turn| turn.id == self.session).await;
        if let Ok(session) = engine.store.session(&self.session).await {
            // It fails where another process is at work in the chat.
            let _lock = engine.store.lock_session(&session.id).await?;
            engine.automation().release_chat(&session.project, &session.id).await?;
        }
        engine.store.delete_session(&self.session).await?;
        engine.feed.note_change();
        Ok(())
    }
}

impl Engine {
    pub(crate) async fn summary(&self, id: &SessionId) -> Result<SessionSummary> {
        Ok(self.with_activity(self.store.session(id).await?))
    }

    fn with_activity(&self, stored: SessionSummary) -> SessionSummary {
        SessionSummary { activity: self.turns.activity(&stored.id), ..stored }
    }
}
