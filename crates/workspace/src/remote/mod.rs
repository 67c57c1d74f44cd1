//! Workspaces and worktrees on another machine, each a call away from a worker there.

mod checkout;
mod checkpoints;
mod connection;
mod destination;
mod error;
mod files;
mod jobs;
mod launch;
mod policy;
mod processes;
#[cfg(test)]
#[cfg(target_os = "linux")]
pub(crate) mod tests;
mod workspace;
mod worktree;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared as SharedFuture};
use parking_lot::Mutex;
use porthole_protocol::LinkState;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::connection::Connection;
pub use self::destination::{Destination, Launcher, Mount};
pub use self::error::RemoteError;
pub use self::workspace::{RemoteOptions, RemoteWorkspace};
pub use self::worktree::RemoteWorktree;

/// One request asks several things in a row, and should not wait for a dead host each time.
const FAILURE_CACHE_TIME: Duration = Duration::from_secs(2);

/// Another machine. It is connected on first use, and again when its worker has ended.
#[derive(Clone)]
pub struct Remote {
    label: Arc<str>,
    destination: Result<Arc<Destination>, RemoteError>,
    attempt: Arc<Mutex<Option<Attempt>>>,
    shared: Arc<Shared>,
}

/// To connect. A failure comes with its time.
type Attempt = SharedFuture<BoxFuture<'static, Result<Arc<Connection>, (RemoteError, Instant)>>>;

/// What a connection's tasks need, which must not keep the connection itself alive.
#[derive(Default)]
struct Shared {
    state: watch::Sender<LinkState>,
    hurried: CancellationToken,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl Remote {
    pub fn new(destination: Destination) -> Self {
        let label = destination.launcher.label().into();
        let destination = Ok(Arc::new(destination));
        Self { label, destination, attempt: Arc::default(), shared: Arc::default() }
    }

    /// A remote whose settings are incomplete. Every use of it fails, and says why.
    pub fn unusable(label: &str, message: String) -> Self {
        let state = watch::Sender::new(LinkState::Failed { message: message.clone() });
        let shared = Arc::new(Shared { state, ..Shared::default() });
        let destination = Err(RemoteError::Settings(message));
        Self { label: label.into(), destination, attempt: Arc::default(), shared }
    }

    pub fn label(&self) -> &str {
        &self.label
    }

    pub fn state(&self) -> LinkState {
        self.shared.state.borrow().clone()
    }

    /// Whether both would do the same work in the same place.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.destination, &other.destination) {
            (Ok(_), Ok(_)) => Arc::ptr_eq(&self.shared, &other.shared),
            (Err(_), Err(_)) => self.state() == other.state(),
            _ => false,
        }
    }

    /// The folder there that holds the worktrees of all projects.
    pub async fn worktrees_folder(&self) -> Result<PathBuf, RemoteError> {
        Ok(self.connection().await?.folder.join("worktrees"))
    }

    /// From now on a call does not wait for a connection that is not there.
    pub fn fail_fast(&self) {
        self.shared.hurried.cancel();
    }

    /// Ends the worker, and returns when it is gone with all that it started.
    pub async fn close(&self) {
        self.fail_fast();
        self.shared.closing.cancel();
        self.shared.tasks.close();
        self.shared.tasks.wait().await;
    }

    async fn connection(&self) -> Result<Arc<Connection>, RemoteError> {
        let destination = self.destination.clone()?;
        let attempt = {
            let mut last = self.attempt.lock();
            last.take_if(|attempt| is_stale(attempt));
            last.get_or_insert_with(|| self.connect(destination)).clone()
        };
        attempt.await.map_err(|(error, _)| error)
    }

    fn connect(&self, destination: Arc<Destination>) -> Attempt {
        let (shared, place) = (Arc::clone(&self.shared), self.label.to_string());
        let connecting = async move {
            shared.state.send_replace(LinkState::Connecting);
            let starting = Connection::start(&destination, &shared);
            let started = shared.hurried.run_until_cancelled(starting).await;
            started.unwrap_or(Err(RemoteError::Lost { place })).map(Arc::new).map_err(|error| {
                shared.state.send_replace(LinkState::Failed { message: error.to_string() });
                (error, Instant::now())
            })
        };
        let attempt = connecting.boxed().shared();
        // The attempt goes on when its first caller gives up, since copying the worker can take a while.
        tokio::spawn(attempt.clone());
        attempt
    }
}

fn is_stale(attempt: &Attempt) -> bool {
    match attempt.peek() {
        None => false,
        Some(Ok(connection)) => connection.ended.is_cancelled(),
        Some(Err((_, at))) => at.elapsed() > FAILURE_CACHE_TIME,
    }
}
