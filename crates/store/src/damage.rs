//! Finds damage to the database, and keeps anything from being written over it.

use std::path::{Path, PathBuf};

use crate::{Result, Store, StoreError};

pub(crate) const DATABASE: &str = "porthole.db";
/// Says that the database has held data, which tells an emptied one from a new one.
const IN_USE_MARK: &str = "in-use";
/// Says that a check has found damage, so that each start checks again.
const DAMAGE_MARK: &str = "damage-found";
/// Holds the database's size and time as Porthole left it.
const CLOSED_MARK: &str = "closed";
/// Reading all of a larger one would slow every start.
const ALWAYS_CHECKED_BYTES: u64 = 16 << 20;

/// SQLite would take an empty file for a new database, and delete the log beside it.
pub(crate) fn refuse_emptied(folder: &Path) -> Result<()> {
    let (file, mark) = (folder.join(DATABASE), folder.join(IN_USE_MARK));
    let was_in_use = mark.exists();
    match file.metadata() {
        Ok(found) if found.len() == 0 && was_in_use => {
            Err(StoreError::Damaged { file, cause: "the file is empty".to_owned() })
        }
        Err(_) if was_in_use => {
            set_mark(&mark, false);
            Ok(())
        }
        _ => Ok(()),
    }
}

/// A large database is checked only if something other than SQLite may have written to it.
pub(crate) fn needs_check(folder: &Path) -> bool {
    let file = folder.join(DATABASE);
    let is_small = file.metadata().is_ok_and(|it| it.len() <= ALWAYS_CHECKED_BYTES);
    let is_open_elsewhere = file.with_extension("db-wal").exists();
    let is_as_left = std::fs::read_to_string(folder.join(CLOSED_MARK)).ok() == stamp(&file);
    is_small || folder.join(DAMAGE_MARK).exists() || !(is_as_left || is_open_elsewhere)
}

pub(crate) fn note_closed(folder: &Path) {
    if let Some(stamp) = stamp(&folder.join(DATABASE)) {
        // Without the mark, the next start checks.
        let _ = std::fs::write(folder.join(CLOSED_MARK), stamp);
    }
}

fn stamp(file: &Path) -> Option<String> {
    let metadata = file.metadata().ok()?;
    Some(format!("{} {:?}", metadata.len(), metadata.modified().ok()?))
}

impl Store {
    pub fn file(&self) -> PathBuf {
        self.folder.join(DATABASE)
    }

    /// Reads every page. Once it has found damage, this store only reads.
    pub async fn check(&self) -> Result<()> {
        let found = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&self.pool).await;
        let cause: String = match found {
            Err(error) if !is_damage(&error) => return Err(error.into()),
            found => found.unwrap_or_else(|error| error.to_string()),
        };
        set_mark(&self.folder.join(DAMAGE_MARK), cause != "ok");
        if cause == "ok" {
            return Ok(());
        }
        // Both the connection that is open, and any that takes its place.
        let options = self.pool.connect_options().as_ref().clone();
        self.pool.set_connect_options(options.read_only(true).create_if_missing(false));
        let _ = sqlx::query("PRAGMA query_only = ON").execute(&self.pool).await;
        let cause = cause.lines().last().unwrap_or_default().to_owned();
        Err(StoreError::Damaged { file: self.file(), cause })
    }

    pub(crate) fn mark_in_use(&self) {
        set_mark(&self.folder.join(IN_USE_MARK), true);
    }
}

/// A disk that has no room for a mark must not keep the store shut.
fn set_mark(mark: &Path, is_set: bool) {
    if mark.exists() != is_set {
        let _ = if is_set { std::fs::write(mark, "") } else { std::fs::remove_file(mark) };
    }
}

pub(crate) fn is_damage(error: &sqlx::Error) -> bool {
    const CORRUPT: u32 = 11;
    const NOT_A_DATABASE: u32 = 26;
    matches!(result_code(error), Some(CORRUPT | NOT_A_DATABASE))
}

pub(crate) fn is_read_only(error: &sqlx::Error) -> bool {
    const READ_ONLY: u32 = 8;
    result_code(error) == Some(READ_ONLY)
}

/// The low byte of SQLite's extended code.
fn result_code(error: &sqlx::Error) -> Option<u32> {
    let extended: u32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}
