//! Finds, forks, exports and deletes chats.

use std::collections::HashMap;

use porthole_protocol::request::{DeleteSession, ListSessions, LocateSession};
use porthole_protocol::{
    ErrorCode, ExportFormat, ExportSession, ForkSession, Handle, SaveSession, SearchSessions, Seq,
    SessionId, SessionMatch, SessionSummary, failure,
};
use porthole_text::excerpt_of_match;
use porthole_workspace::real_path;
use serde_json::json;

use crate::{Chats, Result, markdown};

const MAX_MATCHES: usize = 50;

impl Handle<Chats> for SearchSessions {
    async fn handle(self, chats: &Chats) -> Result<Vec<SessionMatch>> {
        let mut texts: HashMap<SessionId, String> = HashMap::new();
        for (session, text) in chats.store.message_texts(&real_path(&self.project)).await? {
            texts.entry(session).or_default().extend([text.as_str(), "\n"]);
        }
        let matching = |session: SessionSummary| {
            let text = texts.remove(&session.id).unwrap_or_default() + &session.title;
            Some(SessionMatch { excerpt: excerpt_of_match(&text, &self.query)?, session })
        };
        let sessions = ListSessions { project: self.project }.handle(&chats.sessions).await?;
        Ok(sessions.into_iter().filter_map(matching).take(MAX_MATCHES).collect())
    }
}

impl Handle<Chats> for ForkSession {
    async fn handle(self, chats: &Chats) -> Result<SessionSummary> {
        let original = chats.store.session(&self.session).await?;
        let title = format!("{} (fork)", original.title.trim_end_matches(" (fork)"));
        let end = self.before.unwrap_or(Seq::MAX);
        let fork = chats.store.fork_session(&original.id, end, &title).await?;
        let worktree = chats.worktrees.of_chat(&original.project, &original.id);
        if let Err(failure) = worktree.fork(&fork).await {
            chats.store.delete_session(&fork).await?;
            return Err(failure);
        }
        chats.sessions.close_crashed_turn(&fork).await;
        chats.sessions.feed.notify_change();
        chats.sessions.summary(&fork).await
    }
}

impl Handle<Chats> for ExportSession {
    async fn handle(self, chats: &Chats) -> Result<String> {
        let session = chats.store.session(&self.session).await?;
        let records = chats.store.records(&self.session, 0).await?;
        Ok(match self.format {
            ExportFormat::Markdown => markdown::of_session(&session, &records),
            ExportFormat::Json => {
                format!("{:#}", json!({ "session": session, "records": records }))
            }
        })
    }
}

impl Handle<Chats> for SaveSession {
    async fn handle(self, chats: &Chats) -> Result<String> {
        let Self { session, format } = self;
        let text = ExportSession { session: session.clone(), format }.handle(chats).await?;
        let extension = if format == ExportFormat::Json { "json" } else { "md" };
        let folder = chats.projects.folders.downloads();
        let file = folder.join(session.as_str()).with_extension(extension);
        tokio::fs::create_dir_all(&folder).await.map_err(failure(ErrorCode::Files))?;
        tokio::fs::write(&file, text).await.map_err(failure(ErrorCode::Files))?;
        Ok(file.display().to_string())
    }
}

impl Handle<Chats> for LocateSession {
    async fn handle(self, chats: &Chats) -> Result<Option<String>> {
        Ok(chats.worktrees.workspace_for(&self.session).await?.location().map(str::to_owned))
    }
}

impl Handle<Chats> for DeleteSession {
    async fn handle(self, chats: &Chats) -> Result<()> {
        chats.sessions.stop(&self.session).await;
        if let Ok(session) = chats.store.session(&self.session).await {
            // It fails where another process is at work in the chat.
            let _lock = chats.store.lock_session(&session.id).await?;
            chats.cards.release_chat(&session.project, &session.id).await?;
            chats.worktrees.of_chat(&session.project, &session.id).release().await?;
        }
        chats.store.delete_session(&self.session).await?;
        chats.sessions.feed.notify_change();
        Ok(())
    }
}
