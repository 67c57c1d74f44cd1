//! Copies a project's SQLite file, which its app may be writing to.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::{BUSY_TIMEOUT, Result, StoreError};

/// Writes all that is committed in `source`, also in its write-ahead log, to a new file.
pub async fn snapshot_sqlite(source: &Path, copy: &Path) -> Result<()> {
    let failed = |error| StoreError::Snapshot { file: source.to_owned(), source: error };
    write_snapshot(source, copy).await.map_err(failed)
}

async fn write_snapshot(source: &Path, copy: &Path) -> sqlx::Result<()> {
    let open = |file: &Path| SqliteConnectOptions::new().filename(file).busy_timeout(BUSY_TIMEOUT);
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
