//! Recent projects, and what the user has agreed to in each. That is kept here, out of the
//! project's own files, where neither the agent nor a `git pull` can change it.

use std::path::{Path, PathBuf};

use porthole_protocol::{Millis, Remembered};

use crate::{Result, Store, now};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectConsent {
    pub trusted_fingerprint: Option<String>,
    /// This is only read: a confirmed service is now kept among the remembered answers.
    pub accepted_dev_command: Option<String>,
    pub remembered: Vec<Remembered>,
}

impl Store {
    /// The recent projects with the time when each was last opened, the newest first.
    pub async fn recent_projects(&self) -> Result<Vec<(PathBuf, Millis)>> {
        let sql = "SELECT path, opened FROM projects WHERE opened IS NOT NULL ORDER BY opened DESC";
        let rows: Vec<(String, Millis)> = sqlx::query_as(sql).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(path, opened)| (path.into(), opened)).collect())
    }

    pub async fn set_recent(&self, project: &Path, recent: bool) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO projects (path, opened) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET opened = ?2",
        );
        let opened = recent.then(now);
        query.bind(project.to_string_lossy()).bind(opened).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_closed(&self, project: &Path, closed: bool) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO projects (path, closed) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET closed = ?2",
        );
        query.bind(project.to_string_lossy()).bind(closed).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn is_closed(&self, project: &Path) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT closed FROM projects WHERE path = ?");
        let closed = query.bind(project.to_string_lossy()).fetch_optional(&self.pool).await?;
        Ok(closed.unwrap_or_default())
    }

    /// The folders that chats, cards or routines are kept under.
    pub async fn projects_with_work(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT project FROM sessions UNION SELECT project FROM routines
                   UNION SELECT project FROM cards WHERE card IS NOT NULL";
        let paths: Vec<String> = sqlx::query_scalar(sql).fetch_all(&self.pool).await?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }

    /// Every folder that anything is kept under.
    pub async fn known_projects(&self) -> Result<Vec<PathBuf>> {
        let sql = "SELECT path FROM projects UNION SELECT project FROM sessions
                   UNION SELECT project FROM boards UNION SELECT project FROM routines
                   UNION SELECT project FROM posts UNION SELECT project FROM remembered
                   UNION SELECT project FROM proof_replays";
        let paths: Vec<String> = sqlx::query_scalar(sql).fetch_all(&self.pool).await?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }

    pub async fn consent(&self, project: &Path) -> Result<ProjectConsent> {
        let project = project.to_string_lossy();
        let sql = "SELECT trusted_fingerprint, accepted_dev_command FROM projects WHERE path = ?";
        let row = sqlx::query_as(sql).bind(&project).fetch_optional(&self.pool).await?;
        let (trusted_fingerprint, accepted_dev_command) = row.unwrap_or_default();

        let sql = "SELECT key, pattern FROM remembered WHERE project = ? ORDER BY rowid";
        let rows = sqlx::query_as(sql).bind(&project).fetch_all(&self.pool).await?;
        let remembered = rows.into_iter().map(|(key, pattern)| Remembered { key, pattern });
        let remembered = remembered.collect();
        Ok(ProjectConsent { trusted_fingerprint, accepted_dev_command, remembered })
    }

    pub async fn set_trust(&self, project: &Path, fingerprint: Option<&str>) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO projects (path, trusted_fingerprint) VALUES (?1, ?2)
             ON CONFLICT DO UPDATE SET trusted_fingerprint = ?2",
        );
        query.bind(project.to_string_lossy()).bind(fingerprint).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remember(&self, project: &Path, answer: &Remembered) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO remembered (project, key, pattern) VALUES (?, ?, ?)";
        self.change_remembered(sql, project, answer).await
    }

    pub async fn forget(&self, project: &Path, answer: &Remembered) -> Result<()> {
        let sql = "DELETE FROM remembered WHERE project = ? AND key = ? AND pattern = ?";
        self.change_remembered(sql, project, answer).await
    }

    async fn change_remembered(
        &self,
        sql: &'static str,
        project: &Path,
        answer: &Remembered,
    ) -> Result<()> {
        let query = sqlx::query(sql).bind(project.to_string_lossy());
        query.bind(&answer.key).bind(&answer.pattern).execute(&self.pool).await?;
        Ok(())
    }
}
