use std::path::Path;

use porthole_protocol::{Activity, BlobId, Millis, SessionId, SessionSummary};

use crate::{Result, Store, StoreError, now};

type Row = (String, String, String, Millis, Millis, bool);

/// What runs is known only to the process that runs it, so every stored session is idle.
fn summary((id, project, title, created, updated, tour): Row) -> SessionSummary {
    let (id, project) = (SessionId::new(id), project.into());
    SessionSummary { id, project, title, created, updated, activity: Activity::Idle, tour }
}

impl Store {
    pub async fn create_session(
        &self,
        id: &SessionId,
        project: &Path,
        title: &str,
        tour: bool,
    ) -> Result<()> {
        sqlx::query(
            "INSERT INTO sessions (id, project, title, created, updated, tour)
             VALUES (?1, ?2, ?3, ?4, ?4, ?5)",
        )
        .bind(id.as_str())
        .bind(project.to_string_lossy())
        .bind(title)
        .bind(now())
        .bind(tour)
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    pub async fn create_child(&self, parent: &SessionId, title: &str) -> Result<SessionId> {
        let id = SessionId::generate();
        sqlx::query(
            "INSERT INTO sessions (id, project, title, created, updated, tour, parent)
             SELECT ?1, project, ?2, ?3, ?3, tour, id FROM sessions WHERE id = ?4",
        )
        .bind(id.as_str())
        .bind(title)
        .bind(now())
        .bind(parent.as_str())
        .execute(&self.pool)
        .await?;
        Ok(id)
    }

    pub async fn session(&self, id: &SessionId) -> Result<SessionSummary> {
        let row = sqlx::query_as(
            "SELECT id, project, title, created, updated, tour FROM sessions WHERE id = ?",
        )
        .bind(id.as_str())
        .fetch_optional(&self.pool)
        .await?;
        row.map(summary).ok_or_else(|| StoreError::NoSession(id.clone()))
    }

    /// The parent of a subagent's session, and otherwise the session itself.
    pub async fn top_session(&self, id: &SessionId) -> Result<SessionId> {
        let query = sqlx::query_scalar("SELECT coalesce(parent, id) FROM sessions WHERE id = ?");
        let top: Option<String> = query.bind(id.as_str()).fetch_optional(&self.pool).await?;
        top.map(SessionId::new).ok_or_else(|| StoreError::NoSession(id.clone()))
    }

    pub async fn mark_card_chat(&self, id: &SessionId) -> Result<()> {
        let mark = sqlx::query("UPDATE sessions SET of_card = 1 WHERE id = ?");
        mark.bind(id.as_str()).execute(&self.pool).await?;
        Ok(())
    }

    /// Whether it works or worked in a card's worktree, or is a fork of one that did.
    pub async fn is_card_chat(&self, id: &SessionId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT of_card FROM sessions WHERE id = ?");
        Ok(query.bind(id.as_str()).fetch_optional(&self.pool).await?.unwrap_or(false))
    }

    /// The project's sessions, the newest first.
    pub async fn sessions(&self, project: &Path) -> Result<Vec<SessionSummary>> {
        let rows = sqlx::query_as(
            "SELECT id, project, title, created, updated, tour FROM sessions
             WHERE project = ? AND parent IS NULL ORDER BY updated DESC, rowid DESC",
        )
        .bind(project.to_string_lossy())
        .fetch_all(&self.pool)
        .await?;
        Ok(rows.into_iter().map(summary).collect())
    }

    pub async fn rename_session(&self, id: &SessionId, title: &str) -> Result<()> {
        let rename = sqlx::query("UPDATE sessions SET title = ? WHERE id = ?");
        let done = rename.bind(title).bind(id.as_str()).execute(&self.pool).await?;
        match done.rows_affected() {
            0 => Err(StoreError::NoSession(id.clone())),
            _ => Ok(()),
        }
    }

    /// Also removes its subagents, its saved outputs, and the images that no other session or card has.
    pub async fn delete_session(&self, id: &SessionId) -> Result<()> {
        let _lock = self.lock_session(id).await?;
        let children = sqlx::query_scalar("SELECT id FROM sessions WHERE parent = ?");
        let children: Vec<String> = children.bind(id.as_str()).fetch_all(&self.pool).await?;
        for child in children {
            self.delete_one(&SessionId::new(child)).await?;
        }
        self.delete_one(id).await
    }

    async fn delete_one(&self, id: &SessionId) -> Result<()> {
        let mut transaction = self.begin_write().await?;
        let own_blobs: Vec<String> = sqlx::query_scalar(
            "SELECT blob FROM blob_uses WHERE session = ?1
             EXCEPT SELECT blob FROM blob_uses WHERE session != ?1
             EXCEPT SELECT blob FROM card_blobs
             EXCEPT SELECT blob FROM proof_blobs",
        )
        .bind(id.as_str())
        .fetch_all(&mut *transaction)
        .await?;
        let delete = sqlx::query("DELETE FROM sessions WHERE id = ?");
        delete.bind(id.as_str()).execute(&mut *transaction).await?;
        transaction.commit().await?;

        // The session is gone by now. A file that stays behind costs only disk space.
        let blobs = own_blobs.into_iter().flat_map(|blob| self.blob_path(&BlobId::new(blob)));
        for file in blobs.chain([self.lock_path(id.as_str())]) {
            let _ = tokio::fs::remove_file(file).await;
        }
        let _ = tokio::fs::remove_dir_all(self.outputs_folder(id)).await;
        Ok(())
    }
}
