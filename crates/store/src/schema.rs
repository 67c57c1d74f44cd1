//! The database's format version is SQLite's `user_version`: the number of migrations applied.

use sqlx::AssertSqlSafe;

use crate::{Result, Store, StoreError};

/// A migration that was released is never edited. Add another.
pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/1_sessions.sql"),
    include_str!("../migrations/2_boards.sql"),
    include_str!("../migrations/3_channels_and_routines.sql"),
    include_str!("../migrations/4_proofs.sql"),
    include_str!("../migrations/5_closed_projects.sql"),
    include_str!("../migrations/6_card_chats.sql"),
    include_str!("../migrations/7_attempts.sql"),
];

impl Store {
    pub(crate) async fn migrate(&self, migrations: &[&'static str]) -> Result<()> {
        if self.version(migrations).await? == migrations.len() {
            return Ok(());
        }
        // Two processes may start at once, and changing the journal mode does not wait its turn.
        let _alone = self.wait_for_lock("migration").await?;
        let version = self.version(migrations).await?;
        if (1..migrations.len()).contains(&version) {
            self.back_up(version).await?;
        }
        sqlx::query("PRAGMA journal_mode = WAL").execute(&self.pool).await?;

        let mut transaction = self.begin_write().await?;
        for migration in &migrations[version..] {
            sqlx::query(*migration).execute(&mut *transaction).await?;
        }
        let set_version = format!("PRAGMA user_version = {}", migrations.len());
        sqlx::query(AssertSqlSafe(set_version)).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    async fn version(&self, migrations: &[&str]) -> Result<usize> {
        let found: u32 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&self.pool).await?;
        let (found, known) = (found as usize, migrations.len());
        if found > known {
            return Err(StoreError::Newer { folder: self.folder.clone(), found, known });
        }
        Ok(found)
    }

    async fn back_up(&self, version: usize) -> Result<()> {
        let backup = self.folder.join(format!("porthole-format-{version}.db"));
        // SQLite refuses to write over what an interrupted attempt left.
        tokio::fs::write(&backup, b"").await.map_err(StoreError::file(&backup))?;
        sqlx::query("VACUUM INTO ?").bind(backup.to_string_lossy()).execute(&self.pool).await?;
        Ok(())
    }
}
