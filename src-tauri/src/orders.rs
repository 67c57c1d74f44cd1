//! What the desktop asks of the page. An order waits until the page is there to take it.

use std::path::PathBuf;

use serde::Serialize;
use tokio::sync::{Mutex, mpsc};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Order {
    /// A second start was given this folder.
    Open { path: PathBuf },
    /// The menu names a command as `ui/src/shell/shortcuts.ts` does.
    Run { command: String },
}

pub struct Orders {
    sender: mpsc::UnboundedSender<Order>,
    receiver: Mutex<mpsc::UnboundedReceiver<Order>>,
}

impl Default for Orders {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { sender, receiver: Mutex::new(receiver) }
    }
}

impl Orders {
    pub fn give(&self, order: Order) {
        // The receiver lives as long as the sender.
        _ = self.sender.send(order);
    }

    pub async fn next(&self) -> Option<Order> {
        self.receiver.lock().await.recv().await
    }
}
