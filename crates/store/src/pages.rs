//! Reads a part of a log, at a cost that does not grow with the rest.

use porthole_protocol::{Seq, SessionId};

use crate::{Result, Store};

impl Store {
    /// Zero for a log with no events.
    pub async fn last_seq(&self, session: &SessionId) -> Result<Seq> {
        let query = sqlx::query_scalar("SELECT max(seq) FROM events WHERE session = ?");
        let last: Option<Seq> = query.bind(session.as_str()).fetch_one(&self.pool).await?;
        Ok(last.unwrap_or(0))
    }

    /// The start of the turn that the event `seq` belongs to.
    pub async fn turn_of(&self, session: &SessionId, seq: Seq) -> Result<Option<Seq>> {
        let query = sqlx::query_scalar(
            "SELECT seq FROM events
             WHERE session = ? AND seq <= ? AND event ->> 'type' = 'turn_started'
             ORDER BY seq DESC LIMIT 1",
        );
        let query = query.bind(session.as_str()).bind(i64::try_from(seq).unwrap_or(i64::MAX));
        Ok(query.fetch_optional(&self.pool).await?)
    }
}
