use porthole_protocol::request::{
    AnswerAsk, GetPage, GetRecords, ListSessions, RenameSession, StopTurn, TightenPreset,
    WithdrawPrompt,
};
use porthole_protocol::{ErrorCode, Failure, Handle, Record, SessionSummary, bad_request};
use porthole_workspace::real_path;

use crate::Result;
use crate::sessions::Sessions;

const MAX_TITLE_LETTERS: usize = 200;

impl Handle<Sessions> for ListSessions {
    async fn handle(self, sessions: &Sessions) -> Result<Vec<SessionSummary>> {
        let stored = sessions.store.sessions(&real_path(&self.project)).await?;
        Ok(stored.into_iter().map(|session| sessions.with_activity(session)).collect())
    }
}

impl Handle<Sessions> for GetRecords {
    async fn handle(self, sessions: &Sessions) -> Result<Vec<Record>> {
        sessions.store.session(&self.session).await?;
        Ok(sessions.store.records(&self.session, 0).await?)
    }
}

impl Handle<Sessions> for GetPage {
    async fn handle(self, sessions: &Sessions) -> Result<Vec<Record>> {
        let Self { session, first, last } = self;
        sessions.store.session(&session).await?;
        Ok(sessions.store.records_until(&session, first.saturating_sub(1), last).await?)
    }
}

impl Handle<Sessions> for StopTurn {
    async fn handle(self, sessions: &Sessions) -> Result<()> {
        sessions.stop(&self.session).await;
        // Fails as busy where the turn runs in another process, and ends one that crashed there.
        let _lock = sessions.locks.lock(&self.session).await;
        if sessions.active(&self.session).await.is_none() {
            sessions.open(&self.session).await?;
        }
        Ok(())
    }
}

impl Handle<Sessions> for WithdrawPrompt {
    async fn handle(self, sessions: &Sessions) -> Result<()> {
        let _lock = sessions.locks.lock(&self.session).await;
        let was_waiting = match sessions.active(&self.session).await {
            Some(session) => session.withdraw(self.queued).await?,
            None => sessions.open(&self.session).await?.withdraw(self.queued).await?,
        };
        if !was_waiting {
            let message = "The agent has read that message already. Send another to correct it";
            return Err(bad_request(message));
        }
        Ok(())
    }
}

impl Handle<Sessions> for TightenPreset {
    async fn handle(self, sessions: &Sessions) -> Result<()> {
        let running = sessions.active(&self.session).await;
        if let Some(session) = running {
            session.tighten_preset(self.preset);
            return Ok(());
        }
        let _lock = sessions.locks.lock(&self.session).await;
        match sessions.active(&self.session).await {
            Some(session) => session.tighten_preset(self.preset),
            // Fails as busy where the turn runs in another process, which this cannot reach.
            None => drop(sessions.store.lock_session(&self.session).await?),
        }
        Ok(())
    }
}

impl Handle<Sessions> for AnswerAsk {
    async fn handle(self, sessions: &Sessions) -> Result<()> {
        let Some(session) = &self.session else {
            return sessions.asks.answer(&self.id, &self.answer);
        };
        let session = sessions.active(session).await.ok_or_else(|| {
            let message = "That turn does not run here. Answer where it was started";
            Failure::new(ErrorCode::NotFound, message)
        })?;
        session.answer(&self.id, self.answer).await
    }
}

impl Handle<Sessions> for RenameSession {
    async fn handle(self, sessions: &Sessions) -> Result<()> {
        let title = self.title.trim();
        if title.is_empty() || title.chars().count() > MAX_TITLE_LETTERS {
            return Err(bad_request(format!(
                "Give it a title of 1 to {MAX_TITLE_LETTERS} letters"
            )));
        }
        sessions.store.rename_session(&self.session, title).await?;
        sessions.feed.notify_change();
        Ok(())
    }
}
