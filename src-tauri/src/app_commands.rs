//! What the desktop asks of the page. A command waits until the page is there to take it.

use std::path::PathBuf;

use serde::Serialize;
use tokio::sync::{Mutex, mpsc};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AppCommand {
    /// A second start was given this folder.
    Open { path: PathBuf },
    /// The menu names a command as `ui/src/shell/shortcuts.ts` does.
    Run { command: String },
}

pub struct AppCommands {
    sender: mpsc::UnboundedSender<AppCommand>,
    receiver: Mutex<mpsc::UnboundedReceiver<AppCommand>>,
}

impl Default for AppCommands {
    fn default() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { sender, receiver: Mutex::new(receiver) }
    }
}

impl AppCommands {
    pub fn send(&self, command: AppCommand) {
        // The receiver lives as long as the sender.
        _ = self.sender.send(command);
    }

    pub async fn next(&self) -> Option<AppCommand> {
        self.receiver.lock().await.recv().await
    }
}
