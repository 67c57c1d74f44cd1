//! Desktop screenshots, and control of the mouse and the keyboard.

mod error;
mod frame;
mod input;
mod keys;
mod lease;
mod screen;
mod tools;
#[cfg_attr(not(target_os = "linux"), path = "no_wayland.rs")]
mod wayland;

use std::collections::HashMap;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

pub use error::DesktopError;
use frame::Frame;
pub use input::set_main_thread;
pub use lease::Driver;
use lease::Lease;
use parking_lot::Mutex;
use porthole_protocol::{DesktopHold, SessionId};
use porthole_tool::{Spec, Tool};
pub use screen::{capture_png, sources};
use tokio::sync::watch;
pub use tools::{ComputerTool, ScreenshotTool};

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] = &[ScreenshotTool::SPEC, ComputerTool::SPEC];

type Result<T> = std::result::Result<T, DesktopError>;

/// Connects to no display until it is used.
#[derive(Clone)]
pub struct Desktop {
    /// Locked while an agent has the mouse, so that every Porthole process can tell.
    lock_file: Arc<PathBuf>,
    holder: Arc<watch::Sender<Option<DesktopHold>>>,
    lease: Arc<tokio::sync::Mutex<Option<Lease>>>,
    /// What each session's last screenshot showed.
    frames: Arc<Mutex<HashMap<SessionId, Frame>>>,
}

impl Desktop {
    pub fn new(lock_file: PathBuf) -> Self {
        Self {
            lock_file: Arc::new(lock_file),
            holder: Arc::new(watch::Sender::new(None)),
            lease: Arc::default(),
            frames: Arc::default(),
        }
    }

    pub fn holder(&self) -> watch::Receiver<Option<DesktopHold>> {
        self.holder.subscribe()
    }

    /// An agent of this process or of another has the mouse, so a click may not be the user's.
    pub fn is_driven(&self) -> bool {
        File::open(self.lock_file.as_ref()).is_ok_and(|file| {
            matches!(file.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock))
        })
    }
}

/// Talks to the display off the async threads. A panic in the library becomes an error.
async fn catch_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|panic| DesktopError::Capture(panic.to_string()))?
}
