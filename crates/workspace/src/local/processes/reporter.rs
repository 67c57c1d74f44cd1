//! What Porthole has to say about a running command's connections and files.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux holds connections"))]

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

#[derive(Clone)]
pub(in crate::local) struct Reporter {
    notes: mpsc::UnboundedSender<String>,
    held: watch::Sender<usize>,
}

/// The command's time stands still until this is dropped.
pub(in crate::local) struct Hold<'a>(&'a watch::Sender<usize>);

/// Counts the time in which none of the command's connections is held.
#[derive(Clone)]
pub(super) struct Stopwatch(watch::Receiver<usize>);

impl Reporter {
    /// Also gives the notes, each a line for the command's output.
    pub(super) fn new() -> (Self, mpsc::UnboundedReceiver<String>, Stopwatch) {
        let ((notes, lines), (held, count)) = (mpsc::unbounded_channel(), watch::channel(0));
        (Self { notes, held }, lines, Stopwatch(count))
    }

    pub fn note(&self, text: &str) {
        // The command may have ended.
        let _ = self.notes.send(format!("\n[{text}]\n"));
    }

    pub fn hold(&self) -> Hold<'_> {
        self.held.send_modify(|held| *held += 1);
        Hold(&self.held)
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|held| *held -= 1);
    }
}

impl Stopwatch {
    pub async fn run_for(mut self, mut left: Duration) {
        loop {
            let since = Instant::now();
            let is_held = async { self.0.wait_for(|held| *held > 0).await.is_ok() };
            let Ok(is_held) = tokio::time::timeout(left, is_held).await else { return };
            left = left.saturating_sub(since.elapsed());
            if !is_held || self.0.wait_for(|held| *held == 0).await.is_err() {
                return tokio::time::sleep(left).await;
            }
        }
    }
}
