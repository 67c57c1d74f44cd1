use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};

const KEPT_BYTES: usize = 8000;

/// The end of what a server has printed about itself.
#[derive(Clone, Default)]
pub struct ServerLog(Arc<Mutex<Vec<u8>>>);

impl ServerLog {
    /// Reads to the end of the stream, so that a server that prints much is never held up.
    pub async fn follow(self, mut stream: impl AsyncRead + Unpin) {
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = stream.read(&mut chunk).await {
            let mut kept = self.0.lock();
            kept.extend_from_slice(&chunk[..length]);
            let excess = kept.len().saturating_sub(KEPT_BYTES);
            kept.drain(..excess);
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock()).trim().to_owned()
    }

    /// A sentence with its last few lines, or nothing.
    pub fn stderr_tail(&self) -> String {
        let text = self.text();
        let lines: Vec<&str> = text.lines().collect();
        match &lines[lines.len().saturating_sub(3)..] {
            [] => String::new(),
            last => format!(" It printed: {}", porthole_text::clip(&last.join(" / "), 600)),
        }
    }
}
