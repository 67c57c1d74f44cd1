//! Each subscription is a stream that begins with the present state. Dropping it ends it.

use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use futures::StreamExt;
use futures::stream::BoxStream;
use porthole_protocol::{Event, Record, Seq, SessionId, Update};
use tokio::sync::broadcast::Receiver;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::Result;
use crate::feed::{FeedEvent, FeedItem};
use crate::sessions::Sessions;

/// Some of what is shown changes with time alone, such as a routine's next runs.
pub const REFRESH: Duration = Duration::from_secs(30);
/// Enough records to fill a window.
const END_RECORDS: Seq = 200;

pub type Updates = BoxStream<'static, Update>;

impl Sessions {
    /// Gives the records after `after`, and then all that happens.
    pub async fn follow(self, id: SessionId, after: Seq) -> Result<Updates> {
        Ok(poll_on_task(self.follow_session(id, after, Vec::new()).await?))
    }

    pub fn follow_inbox(self) -> Updates {
        let read = async |sessions: Self| {
            let blockers = sessions.store.open_posts().await?;
            Ok(Update::Inbox { items: sessions.inbox().await, blockers })
        };
        self.clone().on_change(REFRESH, move || read(self.clone()))
    }

    /// Gives what `read` gives, whenever that has changed. It reads at least once a `period`.
    pub fn on_change<Reading>(
        &self,
        period: Duration,
        read: impl Fn() -> Reading + Send + 'static,
    ) -> Updates
    where
        Reading: Future<Output = Result<Update>> + Send,
    {
        let (mut changes, mut stored) = (self.feed.changes(), self.store.changes());
        without_repeats(poll_on_task(Box::pin(stream! {
            loop {
                let reading = read();
                // What cannot be read now is given when it can.
                if let Ok(update) = reading.await {
                    yield update;
                }
                tokio::select! {
                    _ = changes.changed() => {}
                    _ = stored.changed() => {}
                    () = tokio::time::sleep(period) => {}
                }
            }
        })))
    }

    pub async fn follow_end(self, id: SessionId, after: Seq) -> Result<Updates> {
        if after > 0 {
            return self.follow(id, after).await;
        }
        let skipped = self.store.last_seq(&id).await?.saturating_sub(END_RECORDS);
        let start_of_turn = match self.store.turn_of(&id, skipped).await? {
            Some(turn) => self.store.records_until(&id, turn - 1, turn).await?,
            None => Vec::new(),
        };
        Ok(poll_on_task(self.follow_session(id, skipped, start_of_turn).await?))
    }

    /// Gives the records after `last`, until `over` fires and all are given.
    pub fn follow_records(
        self,
        id: SessionId,
        mut last: Seq,
        over: CancellationToken,
    ) -> BoxStream<'static, Vec<Record>> {
        let (mut notices, _) = self.feed.follow(&id);
        Box::pin(stream! {
            loop {
                let was_over = over.is_cancelled();
                let records = self.store.records(&id, last).await.unwrap_or_default();
                if let Some(newest) = records.last() {
                    last = newest.seq;
                    yield records;
                }
                if was_over {
                    break;
                }
                over.run_until_cancelled(next_record(&mut notices, &id)).await;
            }
        })
    }

    /// The first update holds `records`, and then all that is stored after `last`.
    async fn follow_session(
        self,
        id: SessionId,
        mut last: Seq,
        mut records: Vec<Record>,
    ) -> Result<Updates> {
        self.store.session(&id).await?;
        let (mut notices, streaming) = self.feed.follow(&id);
        let mut stored = self.store.changes();
        records.extend(self.store.records(&id, last).await?);
        if has_open_turn(&records) {
            self.close_crashed_turn(&id).await;
        }
        Ok(Box::pin(stream! {
            last = last_seq(&records, last);
            yield Update::Records { records };
            if streaming.after == last {
                for live in streaming.so_far {
                    yield Update::Live { live };
                }
            }
            loop {
                let notice = tokio::select! {
                    biased;
                    notice = notices.recv() => notice.ok(),
                    _ = stored.changed() => None,
                };
                if notice.as_ref().is_some_and(|notice| notice.session != id) {
                    continue;
                }
                let records = match notice.as_ref().map(|notice| &notice.event) {
                    Some(FeedEvent::Live { after, live }) if *after == last => {
                        yield Update::Live { live: live.clone() };
                        continue;
                    }
                    Some(FeedEvent::Live { .. }) => continue,
                    Some(FeedEvent::Record(record)) if record.seq == last + 1 => vec![record.clone()],
                    _ => self.store.records(&id, last).await.unwrap_or_default(),
                };
                if !records.is_empty() {
                    last = last_seq(&records, last);
                    yield Update::Records { records };
                }
            }
        }))
    }
}

fn last_seq(records: &[Record], otherwise: Seq) -> Seq {
    records.last().map_or(otherwise, |record| record.seq)
}

fn has_open_turn(records: &[Record]) -> bool {
    let last_boundary = records.iter().rev().find_map(|record| match record.event {
        Event::TurnStarted { .. } => Some(true),
        Event::TurnEnded { .. } => Some(false),
        _ => None,
    });
    last_boundary.unwrap_or(!records.is_empty())
}

/// Works out each update in a task of its own. A reader of several streams leaves one unpolled
/// while it deals with another, and one that was left in mid-query would keep the store from all.
pub fn poll_on_task(updates: Updates) -> Updates {
    let step = |updates: Updates| async {
        let (next, rest) =
            AbortOnDropHandle::new(tokio::spawn(updates.into_future())).await.ok()?;
        Some((next?, rest))
    };
    futures::stream::unfold(updates, step).boxed()
}

pub fn without_repeats(updates: Updates) -> Updates {
    let mut last = None;
    let is_new = move |update: &Update| {
        std::future::ready(last.replace(update.clone()).as_ref() != Some(update))
    };
    updates.filter(is_new).boxed()
}

/// Waits for the session's next record. It also returns when notices were missed.
async fn next_record(notices: &mut Receiver<Arc<FeedItem>>, id: &SessionId) {
    while let Ok(notice) = notices.recv().await {
        if notice.session == *id && matches!(notice.event, FeedEvent::Record(_)) {
            return;
        }
    }
}
