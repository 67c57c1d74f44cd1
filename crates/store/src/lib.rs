//! All SQL, the migrations, and the files that events name.
//!
//! The window and the command line share one data folder, so nothing here assumes that it is alone.

mod archive;
mod blobs;
mod boards;
mod changes;
mod damage;
mod error;
mod events;
mod json;
mod locations;
mod lock;
mod moves;
mod pages;
mod posts;
mod projects;
mod proofs;
mod routines;
mod schema;
mod sessions;
mod snapshot;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use boards::{BoardWrite, CardChanges};
pub use error::{Result, StoreError};
pub use locations::{FolderIdentity, Locations};
pub use lock::Lock;
pub use moves::{PathMove, PendingMove};
use parking_lot::Mutex;
use porthole_protocol::Millis;
pub use projects::ProjectConsent;
pub use proofs::{CodeVersion, ProofKey, Replays, StoredFile};
pub use routines::StoredRoutine;
pub use snapshot::{checkpoint_sqlite, snapshot_sqlite};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Sqlite, SqlitePool, Transaction};
use tokio::sync::watch;

/// How long a write waits for another process's.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Store {
    pool: SqlitePool,
    folder: PathBuf,
    outputs: PathBuf,
    board_changed: watch::Sender<()>,
    poller: Arc<Mutex<Option<watch::Sender<()>>>>,
}

impl Store {
    /// Long outputs lie apart from all else in `outputs`, since tools may read them.
    pub async fn open(folder: &Path, outputs: &Path) -> Result<Self> {
        create_private_folder(folder).map_err(StoreError::file(folder))?;
        damage::refuse_emptied(folder)?;
        let needs_check = damage::needs_check(folder);
        let file = folder.join(damage::DATABASE);
        let options = SqliteConnectOptions::new()
            .filename(&file)
            .create_if_missing(true)
            .busy_timeout(BUSY_TIMEOUT)
            // With a write-ahead log, a killed process loses nothing that it committed.
            .synchronous(SqliteSynchronous::Normal);
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        let (folder, outputs) = (folder.to_owned(), outputs.to_owned());
        let store = Self {
            pool,
            folder,
            outputs,
            board_changed: Default::default(),
            poller: Arc::default(),
        };
        match store.prepare(needs_check).await {
            Err(StoreError::Database(source)) if damage::is_damage(&source) => {
                Err(StoreError::Damaged { file, cause: source.to_string() })
            }
            Err(_) if is_read_only(&store.folder) => Err(StoreError::ReadOnly(store.folder)),
            Err(StoreError::Database(source)) => Err(StoreError::Open { file, source }),
            prepared => prepared.map(|()| store),
        }
    }

    /// A damaged database that needs no migration opens, for what can still be read.
    async fn prepare(&self, needs_check: bool) -> Result<()> {
        let checked = if needs_check { self.check().await } else { Ok(()) };
        if let Err(error) = self.migrate(schema::MIGRATIONS).await {
            return checked.and(Err(error));
        }
        self.mark_in_use();
        Ok(())
    }

    /// The last process to close folds the write-ahead log into the database.
    pub async fn close(&self) {
        self.pool.close().await;
        damage::note_closed(&self.folder);
    }

    /// Takes the write lock at once. A transaction that began as a read would fail with "database
    /// is locked" when another process wrote first.
    async fn begin_write(&self) -> Result<Transaction<'static, Sqlite>> {
        Ok(self.pool.begin_with("BEGIN IMMEDIATE").await?)
    }
}

fn is_read_only(folder: &Path) -> bool {
    use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let created = tempfile::tempfile_in(folder);
    created.is_err_and(|error| matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem))
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}
