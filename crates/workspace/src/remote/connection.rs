//! One worker, and the stream to it, which is resumed after a disconnect.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::LinkState;
use serde::de::DeserializeOwned;
use tokio::io::AsyncRead;
use tokio_util::sync::CancellationToken;

use super::launch::{Launch, Launched};
use super::{Destination, RemoteError, Shared};
use crate::ProcessError;
use crate::wire::{
    self, Call, Disconnect, Hello, Opener, ResumableStream, Stream, Welcome, WorkspaceId,
};

const INITIAL_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(5);

type Result<T> = std::result::Result<T, RemoteError>;

/// Dropping it ends the worker.
pub(super) struct Connection {
    /// The worker's own folder.
    pub folder: PathBuf,
    pub ended: CancellationToken,
    place: String,
    opener: Opener,
}

struct Reconnector {
    shared: Arc<Shared>,
    destination: Destination,
    link: ResumableStream,
    name: String,
    key: String,
}

impl Connection {
    pub async fn start(destination: &Destination, shared: &Arc<Shared>) -> Result<Self> {
        let random = || uuid::Uuid::new_v4().simple().to_string();
        let (link, users_end) = ResumableStream::new();
        let (shared, destination) = (Arc::clone(shared), destination.clone());
        let reconnector = Reconnector { shared, destination, link, name: random(), key: random() };
        let place = reconnector.destination.launcher.label();
        let (launched, folder) = match reconnector.greet("start").await? {
            (launched, Welcome::Ready { folder, .. }) => (launched, folder),
            (_, Welcome::OtherVersion(found)) => {
                return Err(RemoteError::OtherVersion { place, found });
            }
            (_, Welcome::Gone) => return Err(RemoteError::Lost { place }),
        };
        let (opener, driving) = Opener::new(users_end);
        let (closing, tasks) =
            (reconnector.shared.closing.clone(), reconnector.shared.tasks.clone());
        let ended = CancellationToken::new();
        tasks.spawn(closing.run_until_cancelled_owned(driving));
        tasks.spawn(reconnector.maintain(launched, ended.clone()));
        Ok(Self { folder, ended, place, opener })
    }

    /// While the link is broken, the call waits.
    pub async fn call(&self, call: &Call) -> Result<Stream> {
        let mut stream = self.opener.open().await.ok_or_else(|| self.lost())?;
        wire::send(&mut stream, call).await.map_err(|error| self.fault(error))?;
        Ok(stream)
    }

    pub async fn ask<T: DeserializeOwned>(&self, call: &Call) -> Result<T> {
        self.receive(&mut self.call(call).await?).await
    }

    /// To a port of a workspace's loopback.
    pub async fn connect(
        &self,
        workspace: WorkspaceId,
        port: u16,
    ) -> std::result::Result<Box<dyn crate::Connection>, ProcessError> {
        let mut stream = self.call(&Call::Connect(workspace, port)).await?;
        self.receive::<std::result::Result<(), ProcessError>>(&mut stream).await??;
        Ok(Box::new(stream))
    }

    pub async fn receive<T: DeserializeOwned>(
        &self,
        stream: &mut (impl AsyncRead + Unpin),
    ) -> Result<T> {
        wire::receive(stream).await.map_err(|error| self.fault(error))
    }

    pub fn fault(&self, error: io::Error) -> RemoteError {
        if self.ended.is_cancelled() {
            return self.lost();
        }
        RemoteError::Garbled { place: self.place.clone(), cause: error.to_string() }
    }

    fn lost(&self) -> RemoteError {
        RemoteError::Lost { place: self.place.clone() }
    }
}

impl Reconnector {
    async fn maintain(mut self, mut launched: Launched, ended: CancellationToken) {
        let mut received_there = 0;
        let last = loop {
            self.shared.state.send_replace(LinkState::Connected);
            let Launched { input, output, .. } = &mut launched;
            if self.link.carry(output, input, received_there).await == Disconnect::Goodbye {
                break Some(launched);
            }
            drop(launched);
            self.shared.state.send_replace(LinkState::Reconnecting);
            let resuming = tokio::time::timeout(self.destination.reconnect_timeout, self.resume());
            match self.shared.hurried.run_until_cancelled(resuming).await {
                Some(Ok(Some(resumed))) => (launched, received_there) = resumed,
                _ => break None,
            }
        };
        let place = self.destination.launcher.label();
        let message = format!("The connection to {place} was lost. The next step makes a new one");
        self.shared.state.send_replace(LinkState::Failed { message });
        // This comes before the stream is dropped, so that the calls which then fail know why.
        ended.cancel();
        drop(self.link);
        if let Some(launched) = last {
            launched.finish().await;
        }
    }

    /// Gives how much the worker has received, or none if the worker has ended.
    async fn resume(&self) -> Option<(Launched, u64)> {
        let mut pause = INITIAL_BACKOFF;
        loop {
            match self.greet("resume").await {
                Ok((launched, Welcome::Ready { received, .. })) => {
                    return Some((launched, received));
                }
                Ok(_) => return None,
                Err(error) => tracing::debug!("not connected again yet: {error}"),
            }
            tokio::time::sleep(pause).await;
            pause = MAX_BACKOFF.min(pause * 2);
        }
    }

    async fn greet(&self, verb: &str) -> Result<(Launched, Welcome)> {
        let hello = Hello {
            version: wire::VERSION.to_owned(),
            key: self.key.clone(),
            received: self.link.received(),
            reconnect_timeout: self.destination.reconnect_timeout,
        };
        Launch { destination: &self.destination, verb, name: &self.name }.greet(&hello).await
    }
}
