//! Carries what happens in sessions to whoever watches, without ever waiting for them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Event, Live, Outcome, Record, Seq, SessionId};
use tokio::sync::{broadcast, watch};

/// A watcher that falls further behind reads what it missed from the store.
const BACKLOG: usize = 1024;
const KEPT_OUTPUT_BYTES: usize = 16_000;

pub struct Feed {
    notices: broadcast::Sender<Arc<FeedItem>>,
    /// Fires when a list of sessions or the inbox may have changed.
    changed: watch::Sender<()>,
    streaming: Mutex<HashMap<SessionId, PartialStream>>,
}

pub(crate) struct FeedItem {
    pub session: SessionId,
    pub event: FeedEvent,
}

pub(crate) enum FeedEvent {
    Record(Record),
    /// `after` is the session's last event at that moment.
    Live {
        after: Seq,
        live: Live,
    },
}

/// What has streamed and is not stored yet, for a watcher who comes in the middle of it.
#[derive(Clone, Default)]
pub(crate) struct PartialStream {
    pub after: Seq,
    pub so_far: Vec<Live>,
}

impl PartialStream {
    fn add(&mut self, live: &Live) {
        use Live::{GateOutput, Output, Reasoning, Retrying, Text};
        let has_room = self.so_far.len() < BACKLOG;
        match (self.so_far.last_mut(), live) {
            (Some(Text { delta: text }), Text { delta })
            | (Some(Reasoning { delta: text }), Reasoning { delta }) => text.push_str(delta),
            (Some(GateOutput { delta: text }), GateOutput { delta }) => append_output(text, delta),
            (Some(Output { call: last, delta: text }), Output { call, delta }) if last == call => {
                append_output(text, delta);
            }
            (_, Retrying { .. }) => self.so_far = vec![live.clone()],
            _ if has_room => self.so_far.push(live.clone()),
            _ => {}
        }
    }
}

/// Of a command's output, only the end is kept.
fn append_output(text: &mut String, delta: &str) {
    text.push_str(delta);
    if text.len() > 2 * KEPT_OUTPUT_BYTES {
        text.drain(..text.floor_char_boundary(text.len() - KEPT_OUTPUT_BYTES));
    }
}

impl Default for Feed {
    fn default() -> Self {
        Self {
            notices: broadcast::Sender::new(BACKLOG),
            changed: watch::Sender::new(()),
            streaming: Mutex::default(),
        }
    }
}

impl Feed {
    pub(crate) fn follow(
        &self,
        session: &SessionId,
    ) -> (broadcast::Receiver<Arc<FeedItem>>, PartialStream) {
        let streaming = self.streaming.lock();
        (self.notices.subscribe(), streaming.get(session).cloned().unwrap_or_default())
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn notify_change(&self) {
        self.changed.send_replace(());
    }

    fn publish(&self, session: &SessionId, event: FeedEvent) {
        // It fails only when nobody watches.
        let _ = self.notices.send(Arc::new(FeedItem { session: session.clone(), event }));
    }

    /// The event is committed by now.
    pub(crate) fn recorded(&self, session: &SessionId, record: Record) {
        if let Event::TurnEnded { outcome: Outcome::Failed { failure } } = &record.event {
            tracing::info!("a turn failed: {failure}");
        }
        let mut streaming = self.streaming.lock();
        match record.event {
            Event::TurnStarted { .. }
            | Event::Replied { .. }
            | Event::RuleBroken { .. }
            | Event::Compacted { .. }
            | Event::CallFinished { .. }
            | Event::GateFinished { .. } => {
                streaming.insert(session.clone(), PartialStream::default());
            }
            Event::TurnEnded { .. } => drop(streaming.remove(session)),
            _ => {}
        }
        if let Some(reply) = streaming.get_mut(session) {
            reply.after = record.seq;
        }
        self.publish(session, FeedEvent::Record(record));
    }

    pub(crate) fn live(&self, session: &SessionId, live: Live) {
        let mut streaming = self.streaming.lock();
        let Some(reply) = streaming.get_mut(session) else {
            return;
        };
        reply.add(&live);
        self.publish(session, FeedEvent::Live { after: reply.after, live });
    }
}
