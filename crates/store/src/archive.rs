//! Reads and copies across sessions.

use std::path::Path;

use porthole_protocol::{Seq, SessionId};

use crate::{Result, Store, now};

impl Store {
    /// The words of every prompt and reply in a project's sessions, each with its session.
    pub async fn message_texts(&self, project: &Path) -> Result<Vec<(SessionId, String)>> {
        let rows: Vec<(String, String)> = sqlx::query_as(
            "WITH own AS (
                 SELECT session, event FROM events JOIN sessions ON id = session
                 WHERE project = ? AND parent IS NULL
             )
             SELECT session, event ->> '$.prompt.text' FROM own
             WHERE event ->> 'type' IN ('turn_started', 'prompt_queued')
             UNION ALL
             SELECT session, value ->> 'text' FROM own, json_each(event, '$.reply.parts')
             WHERE value ->> 'type' = 'text'",
        )
        .bind(project.to_string_lossy())
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(|(id, text)| (SessionId::new(id), text)).collect())
    }

    /// The copy has the events before `end`, under the same numbers.
    pub async fn fork_session(&self, from: &SessionId, end: Seq, title: &str) -> Result<SessionId> {
        let fork = SessionId::generate();
        let mut transaction = self.begin_write().await?;
        sqlx::query(
            "INSERT INTO sessions (id, project, title, created, updated, tour, of_card)
             SELECT ?2, project, ?3, ?4, ?4, tour, of_card FROM sessions WHERE id = ?1;
             INSERT INTO events (session, seq, at, event)
             SELECT ?2, seq, at, event FROM events WHERE session = ?1 AND seq < ?5;
             INSERT INTO blob_uses SELECT ?2, blob FROM blob_uses WHERE session = ?1",
        )
        .bind(from.as_str())
        .bind(fork.as_str())
        .bind(title)
        .bind(now())
        .bind(i64::try_from(end).unwrap_or(i64::MAX))
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(fork)
    }
}
