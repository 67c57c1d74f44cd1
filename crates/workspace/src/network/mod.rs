//! What a workspace's network needs on any platform, here or on another machine.

mod browser_proxy;
mod forward;
mod listeners;
mod system_proxy;

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::Endpoint;
use tokio::io::{AsyncRead, AsyncWrite};

pub use self::browser_proxy::{BrowserProxy, SocketGuard};
pub(crate) use self::forward::{Connector, Forwards};
#[cfg(target_os = "linux")]
pub(crate) use self::{
    forward::Forward,
    listeners::SocketTables,
    system_proxy::{Dialed, SystemProxy},
};

/// An open TCP connection, on this machine or through another.
pub trait Connection: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Connection for T {}

/// Decides on the connections that nothing in the workspace's own network answers. A connection
/// waits meanwhile. Errors are sentences for the model.
#[async_trait]
pub trait NetworkPolicy: Send + Sync {
    /// Starts the service that has this port, and returns when it listens. None if no service has
    /// it, which leaves the port to the real localhost.
    async fn start_service(&self, port: u16) -> Option<Result<(), String>>;

    /// May ask the user. It is called for each connection, so it remembers their answers.
    async fn permit(&self, endpoint: &Endpoint) -> Result<(), String>;
}

/// A command's policy. Without one, it reaches its workspace's loopback and nothing else.
#[derive(Clone, Default)]
pub struct CommandPolicy(pub Option<Arc<dyn NetworkPolicy>>);

impl fmt::Debug for CommandPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CommandPolicy").field(&self.0.is_some()).finish()
    }
}

/// Passes bytes both ways until both sides have closed, or one fails.
pub(crate) async fn relay(mut one: impl Connection, mut other: impl Connection) {
    // Either side learns of a failure by the close.
    let _ = tokio::io::copy_bidirectional(&mut one, &mut other).await;
}
