use std::collections::HashMap;

use porthole_protocol::request::ListSessions;
use porthole_protocol::{
    ErrorCode, ExportFormat, ExportSession, ForkSession, SaveSession, SearchSessions, Seq,
    SessionId, SessionMatch, SessionSummary,
};
use serde_json::json;

use crate::folders::resolved;
use crate::{Engine, Handle, Result, failure, markdown};

const MAX_MATCHES: usize = 50;
const EXCERPT_WORDS: usize = 14;
const WORDS_BEFORE_MATCH: usize = 3;

impl Handle for SearchSessions {
    async fn handle(self, engine: &Engine) -> Result<Vec<SessionMatch>> {
        let mut texts: HashMap<SessionId, String> = HashMap::new();
        for (session, text) in engine.store.spoken_texts(&resolved(&self.project)).await? {
            texts.entry(session).or_default().extend([text.as_str(), "\n"]);
        }
        let query = self.query.to_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let matching = |session: SessionSummary| {
            let text = texts.remove(&session.id).unwrap_or_default() + &session.title;
            Some(SessionMatch { excerpt: excerpt(&text, &words)?, session })
        };
        let sessions = engine.call(ListSessions { project: self.project }).await?;
        Ok(sessions.into_iter().filter_map(matching).take(MAX_MATCHES).collect())
    }
}

impl Handle for ForkSession {
    async fn handle(self, engine: &Engine) -> Result<SessionSummary> {
        let original = engine.store.session(&self.session).await?;
        let title = format!("{} (fork)", original.title.trim_end_matches(" (fork)"));
        let end = self.before.unwrap_or(Seq::MAX);
        let fork = engine.store.fork_session(&original.id, end, &title).await?;
        let automation = engine.automation();
        if let Err(failure) =
            automation.fork_chat_worktree(&original.project, &original.id, &fork).await
        {
            engine.store.delete_session(&fork).await?;
            return Err(failure);
        }
        engine.close_crashed_turn(&fork).await;
        engine.feed.note_change();
        engine.summary(&fork).await
    }
}

impl Handle for ExportSession {
    async fn handle(self, engine: &Engine) -> Result<String> {
        let session = engine.store.session(&self.session).await?;
        let records = engine.store.records(&self.session, 0).await?;
        Ok(match self.format {
            ExportFormat::Markdown => markdown::of_session(&session, &records),
            ExportFormat::Json => {
                format!("{:#}", json!({ "session": session, "records": records }))
            }
        })
    }
}

impl Handle for SaveSession {
    async fn handle(self, engine: &Engine) -> Result<String> {
        let Self { session, format } = self;
        let text = engine.call(ExportSession { session: session.clone(), format }).await?;
        let extension = if format == ExportFormat::Json { "json" } else { "md" };
        let folder = engine.folders.downloads();
        let file = folder.join(session.as_str()).with_extension(extension);
        tokio::fs::create_dir_all(&folder).await.map_err(failure(ErrorCode::Files))?;
        tokio::fs::write(&file, text).await.map_err(failure(ErrorCode::Files))?;
        Ok(file.display().to_string())
    }
}

/// The words around the first one that is wanted, if all that are wanted occur.
fn excerpt(text: &str, wanted: &[&str]) -> Option<String> {
    let lowered = text.to_lowercase();
    let first = wanted.first().filter(|_| wanted.iter().all(|word| lowered.contains(word)))?;
    let has_first = |text: &&str| text.to_lowercase().contains(first);
    let words: Vec<&str> = text.lines().find(has_first)?.split_whitespace().collect();
    let start = words.iter().position(has_first)?.saturating_sub(WORDS_BEFORE_MATCH);
    let shown: Vec<&str> = words.into_iter().skip(start).take(EXCERPT_WORDS).collect();
    Some(porthole_text::clip(&shown.join(" "), 200).into_owned())
}
