//! Hands a terminal's output to the pages that show it, no faster than they draw it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use parking_lot::Mutex;
use porthole_protocol::{TerminalOutput, TerminalSize, Update};
use porthole_session::Updates;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::scrollback::Scrollback;

/// How far the output may be ahead of what a viewer has drawn. Ctrl C shows after that much.
const WINDOW_BYTES: u64 = 64 * 1024;
/// A viewer that draws nothing for this long, such as a frozen page, holds the program up no more.
const STALL_TIMEOUT: Duration = Duration::from_secs(5);
/// A pause after each update joins the small writes of a flood.
const UPDATE_PAUSE: Duration = Duration::from_millis(2);

pub(crate) struct Output {
    state: Mutex<State>,
    changed: Notify,
}

struct State {
    scrollback: Scrollback,
    size: TerminalSize,
    /// The furthest that any viewer has been sent.
    shown: u64,
    viewers: Vec<Viewer>,
}

struct Viewer {
    /// A page keeps its name when it subscribes again, and gets a new number.
    number: u64,
    name: String,
    /// None until its first update.
    sent: Option<u64>,
    drawn: u64,
    is_stalled: bool,
}

struct Subscription {
    output: Arc<Output>,
    number: u64,
}

impl Output {
    pub fn new(size: TerminalSize) -> Self {
        let state =
            State { scrollback: Scrollback::default(), size, shown: 0, viewers: Vec::new() };
        Self { state: Mutex::new(state), changed: Notify::new() }
    }

    /// Returns when the viewers have room for more.
    pub async fn push(&self, bytes: &[u8]) {
        self.update(|state| state.scrollback.push(bytes));
        loop {
            let changed = self.changed.notified();
            if self.state.lock().lagging().next().is_none() {
                return;
            }
            if timeout(STALL_TIMEOUT, changed).await.is_err() {
                self.state.lock().lagging().for_each(|viewer| viewer.is_stalled = true);
            }
        }
    }

    pub fn resize(&self, size: TerminalSize) {
        self.state.lock().size = size;
    }

    pub fn acknowledge(&self, name: &str, end: u64) {
        self.update(|state| {
            for viewer in state.viewers.iter_mut().filter(|viewer| viewer.name == name) {
                viewer.drawn = viewer.drawn.max(end.min(viewer.sent.unwrap_or_default()));
                viewer.is_stalled = false;
            }
        });
    }

    pub fn follow(self: &Arc<Self>, name: String) -> Updates {
        static SUBSCRIBED: AtomicU64 = AtomicU64::new(0);
        let number = SUBSCRIBED.fetch_add(1, Ordering::Relaxed);
        let viewer = Viewer { number, name, sent: None, drawn: 0, is_stalled: false };
        self.state.lock().viewers.push(viewer);
        let subscription = Subscription { output: Arc::clone(self), number };
        let updates = futures::stream::unfold(subscription, |subscription| async move {
            sleep(UPDATE_PAUSE).await;
            let output = subscription.next().await;
            Some((Update::TerminalOutput { output }, subscription))
        });
        updates.boxed()
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_waiters();
    }
}

impl State {
    fn lagging(&mut self) -> impl Iterator<Item = &mut Viewer> {
        let end = self.scrollback.end();
        self.viewers.iter_mut().filter(move |it| !it.is_stalled && end - it.drawn > WINDOW_BYTES)
    }

    fn next_for(&mut self, number: u64) -> Option<TerminalOutput> {
        let Self { scrollback, shown, size, viewers } = self;
        let viewer = viewers.iter_mut().find(|viewer| viewer.number == number)?;
        let is_waiting = |sent| sent == scrollback.end() || sent - viewer.drawn >= WINDOW_BYTES;
        if viewer.sent.is_some_and(is_waiting) {
            return None;
        }
        let resumed = viewer.sent.filter(|sent| *sent >= scrollback.start());
        let from = resumed.unwrap_or(scrollback.start());
        let is_replay = from < *shown;
        let end = if is_replay { *shown } else { scrollback.end() }.min(from + WINDOW_BYTES);
        let mut bytes = Vec::new();
        if resumed.is_none() {
            bytes = scrollback.preamble();
            viewer.drawn = from;
        }
        bytes.extend(scrollback.between(from, end));
        viewer.sent = Some(end);
        *shown = end.max(*shown);
        let restart = resumed.is_none().then_some(*size);
        Some(TerminalOutput { base64: BASE64_STANDARD.encode(bytes), end, restart, is_replay })
    }
}

impl Subscription {
    async fn next(&self) -> TerminalOutput {
        loop {
            let changed = self.output.changed.notified();
            if let Some(output) = self.output.state.lock().next_for(self.number) {
                return output;
            }
            changed.await;
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.output.update(|state| state.viewers.retain(|viewer| viewer.number != self.number));
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    async fn next(updates: &mut Updates) -> TerminalOutput {
        match updates.next().await {
            Some(Update::TerminalOutput { output }) => output,
            other => panic!("{other:?}"),
        }
    }

    #[tokio::test]
    async fn a_program_waits_for_its_viewer_and_a_later_one_gets_a_replay() {
        let output = Arc::new(Output::new(TerminalSize::default()));
        let mut first = output.follow("first".to_owned());
        let flood = vec![b'y'; WINDOW_BYTES as usize + 1];
        let mut pushing = Box::pin(output.push(&flood));
        assert!((&mut pushing).now_or_never().is_none());
        let update = next(&mut first).await;
        assert!(update.restart.is_some() && !update.is_replay);
        assert!((&mut pushing).now_or_never().is_none());
        output.acknowledge("first", update.end);
        assert!(pushing.now_or_never().is_some());

        drop(first);
        assert!(output.push(&flood).now_or_never().is_some());
        let mut second = output.follow("second".to_owned());
        let replay = next(&mut second).await;
        assert!(replay.is_replay && replay.end == update.end);
        output.acknowledge("second", replay.end);
        let fresh = next(&mut second).await;
        assert!(fresh.restart.is_none() && !fresh.is_replay);
    }
}
