//! Tells watchers when the database has changed, also by another process, which tells nobody.

use std::time::Duration;

use sqlx::SqlitePool;
use tokio::sync::watch;

use crate::Store;

const POLL: Duration = Duration::from_secs(1);

impl Store {
    /// Fires within a second of any write. All watchers share one poll, which ends with the last.
    pub fn changes(&self) -> watch::Receiver<()> {
        let mut shared = self.poller.lock();
        // Once a poll has no watcher it may end at any time, so it gets no new one.
        if let Some(sender) = shared.as_ref() {
            let receiver = sender.subscribe();
            if sender.receiver_count() > 1 {
                return receiver;
            }
        }
        let (sender, receiver) = watch::channel(());
        *shared = Some(sender.clone());
        let store = self.clone();
        tokio::spawn(async move { store.poll(sender).await });
        receiver
    }

    async fn poll(&self, sender: watch::Sender<()>) {
        let mut last = None;
        while !self.pool.is_closed() {
            tokio::time::sleep(POLL).await;
            if sender.is_closed() {
                return;
            }
            let now = version(&self.pool).await;
            // After a failure, watchers try again too.
            if now.is_none() || now != last {
                sender.send_replace(());
            }
            last = now;
        }
    }
}

/// Counts this connection's writes, and those of all others.
async fn version(pool: &SqlitePool) -> Option<(i64, i64)> {
    let sql = "SELECT total_changes(), data_version FROM pragma_data_version";
    sqlx::query_as(sql).fetch_one(pool).await.ok()
}
