//! The append-only log.

use porthole_protocol::{Event, Millis, Record, Seq, SessionId};

use crate::{Result, Store, StoreError, now};

impl Store {
    /// The event is committed when this returns.
    pub async fn append(&self, session: &SessionId, event: Event) -> Result<Record> {
        let json = serde_json::to_string(&event).map_err(StoreError::Unstorable)?;
        let at = now();
        let mut transaction = self.begin_write().await?;
        let seq = sqlx::query_scalar(
            "INSERT INTO events (session, seq, at, event)
             SELECT ?1, coalesce(max(seq), 0) + 1, ?2, ?3 FROM events WHERE session = ?1
             RETURNING seq",
        )
        .bind(session.as_str())
        .bind(at)
        .bind(&json)
        .fetch_one(&mut *transaction)
        .await?;
        sqlx::query(
            "UPDATE sessions SET updated = ?2 WHERE id = ?1;
             INSERT OR IGNORE INTO blob_uses
             SELECT ?1, value FROM json_tree(?3) WHERE key = 'blob' AND type = 'text'",
        )
        .bind(session.as_str())
        .bind(at)
        .bind(&json)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(Record { seq, at, event })
    }

    pub async fn records(&self, session: &SessionId, after: Seq) -> Result<Vec<Record>> {
        self.records_until(session, after, Seq::MAX).await
    }

    pub async fn records_until(
        &self,
        session: &SessionId,
        after: Seq,
        last: Seq,
    ) -> Result<Vec<Record>> {
        let rows: Vec<(Seq, Millis, String)> = sqlx::query_as(
            "SELECT seq, at, event FROM events WHERE session = ? AND seq > ? AND seq <= ?
             ORDER BY seq",
        )
        .bind(session.as_str())
        .bind(i64::try_from(after).unwrap_or(i64::MAX))
        .bind(i64::try_from(last).unwrap_or(i64::MAX))
        .fetch_all(&self.pool)
        .await?;
        let decode = |(seq, at, json): (Seq, Millis, String)| match serde_json::from_str(&json) {
            Ok(event) => Ok(Record { seq, at, event }),
            Err(source) => Err(StoreError::BadEvent { session: session.clone(), seq, source }),
        };
        rows.into_iter().map(decode).collect()
    }
}
