//! A project's SQLite files, which its app may be writing to.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::{BUSY_TIMEOUT, Result, StoreError};

/// Writes all that is committed in `source`, also in its write-ahead log, to a new file.
pub async fn snapshot_sqlite(source: &Path, copy: &Path) -> Result<()> {
    let failed = |error| StoreError::ProjectDatabase { file: source.to_owned(), source: error };
    write_snapshot(source, copy).await.map_err(failed)
}

/// Folds the write-ahead log into the file, so that the file alone holds all that is committed.
pub async fn checkpoint_sqlite(file: &Path) -> Result<()> {
    let checkpoint = async {
        let mut database = open(file).connect().await?;
        sqlx::query("PRAGMA wal_checkpoint(FULL)").execute(&mut database).await?;
        database.close().await
    };
    checkpoint.await.map_err(|source| StoreError::ProjectDatabase { file: file.to_owned(), source })
}

fn open(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(file).busy_timeout(BUSY_TIMEOUT)
}

async fn write_snapshot(source: &Path, copy: &Path) -> sqlx::Result<()> {
    // Opening a database in WAL mode makes its log, which only a connection that may write removes
    // again. Where there is a log already, such a connection could fold it into the database.
    let mut log = source.as_os_str().to_owned();
    log.push("-wal");
    let options = open(source).read_only(Path::new(&log).exists());
    let mut original = options.connect().await?;
    let mode: String = sqlx::query_scalar("PRAGMA journal_mode").fetch_one(&mut original).await?;
    let vacuum = sqlx::query("VACUUM INTO ?").bind(copy.to_string_lossy());
    let written = vacuum.execute(&mut original).await;
    original.close().await?;
    written?;

    if mode == "wal" {
        let mut copy = open(copy).connect().await?;
        sqlx::query("PRAGMA journal_mode = WAL").execute(&mut copy).await?;
        copy.close().await?;
    }
    Ok(())
}
