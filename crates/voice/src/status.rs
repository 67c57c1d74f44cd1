use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use parking_lot::Mutex;
use porthole_protocol::{VoiceState, VoiceUpdate};
use tokio::sync::broadcast;

use crate::VoiceError;

/// Holds over a minute of level readings.
const BACKLOG: usize = 1024;

/// Tells whoever watches what voice mode is doing, without waiting for them.
#[derive(Clone)]
pub struct Status {
    state: Arc<Mutex<VoiceState>>,
    updates: broadcast::Sender<VoiceUpdate>,
}

impl Default for Status {
    fn default() -> Self {
        Self { state: Arc::default(), updates: broadcast::Sender::new(BACKLOG) }
    }
}

impl Status {
    pub fn state(&self) -> VoiceState {
        self.state.lock().clone()
    }

    pub fn change(&self, change: impl FnOnce(&mut VoiceState)) {
        let mut state = self.state.lock();
        let before = state.clone();
        change(&mut state);
        if *state != before {
            self.publish(VoiceUpdate::State { state: state.clone() });
        }
    }

    /// Makes the change however the work ends, also when its future is dropped.
    pub fn on_drop(&self, change: fn(&mut VoiceState)) -> impl Drop + use<> {
        struct Pending(Status, fn(&mut VoiceState));
        impl Drop for Pending {
            fn drop(&mut self) {
                self.0.change(self.1);
            }
        }
        Pending(self.clone(), change)
    }

    pub fn publish(&self, update: VoiceUpdate) {
        // Sending fails only when nobody watches.
        _ = self.updates.send(update);
    }

    pub fn report(&self, error: VoiceError) {
        self.publish(VoiceUpdate::Failed { failure: error.into() });
    }

    /// Begins with the present state, and gives it again to a watcher who fell behind.
    pub fn watch(&self) -> BoxStream<'static, VoiceUpdate> {
        let state = self.state.lock();
        let first = VoiceUpdate::State { state: state.clone() };
        let watching = (self.updates.subscribe(), self.clone());
        let later = stream::unfold(watching, async |(mut updates, status)| {
            let received = updates.recv().await;
            let update = received.unwrap_or_else(|_| VoiceUpdate::State { state: status.state() });
            Some((update, (updates, status)))
        });
        stream::iter([first]).chain(later).boxed()
    }
}
