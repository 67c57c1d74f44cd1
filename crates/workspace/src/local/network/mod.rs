//! A workspace's private network on Linux: a network namespace that has only a loopback.
//!
//! The namespace is what confines. A command gets out only where Porthole carries its bytes:
//! `syscalls` holds each `connect`, and `intercept` has it judged and joins it to a connection of
//! Porthole's own. `dns` gives names stand-in addresses, so that a held address has a name.
//! `mirror` lets the user's other programs in.

mod dns;
mod http_proxy;
mod intercept;
mod loopback;
mod mirror;
mod namespace;
mod outbound;
mod router;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::Arc;

use self::dns::Resolver;
pub(super) use self::intercept::{Attachment, Interceptor};
use self::loopback::Loopback;
use self::mirror::Mirror;
use self::outbound::Outbound;
use super::environment::Environment;
use crate::network::Connector;
use crate::{Connection, SandboxLimits};

pub(super) struct PrivateNetwork {
    loopback: Arc<Loopback>,
    resolver: Resolver,
    outbound: Outbound,
    /// None for a worktree, whose ports are those that the user's own copy of the app uses.
    mirror: Option<Mirror>,
}

impl PrivateNetwork {
    /// Blocks, and needs the runtime's context.
    pub fn create(bubblewrap: &Path, environment: &Environment, mirrors: bool) -> io::Result<Self> {
        let (loopback, dns_socket) = Loopback::create(bubblewrap)?;
        let loopback = Arc::new(loopback);
        Ok(Self {
            resolver: Resolver::start(dns_socket)?,
            outbound: Outbound::new(environment),
            mirror: mirrors.then(|| Mirror::start(&loopback)),
            loopback,
        })
    }

    /// What a command's sandbox needs besides its layout. `folder` takes the files that it mounts.
    pub fn bubblewrap_arguments(&self, limits: &SandboxLimits, folder: &Path) -> Vec<OsString> {
        if limits.is_unfiltered() {
            return Vec::new();
        }
        let mut arguments = self.outbound.bubblewrap_arguments();
        match dns::bubblewrap_arguments(folder) {
            Ok(mounts) => arguments.extend(mounts),
            Err(error) => tracing::warn!(%error, "commands cannot resolve names"),
        }
        arguments
    }

    pub fn listens_on(&self, port: u16) -> bool {
        self.loopback.listener_on(port).is_some()
    }

    pub fn ports(&self) -> Vec<u16> {
        let listeners = self.loopback.listeners();
        let ports: BTreeSet<u16> = listeners.iter().map(|listener| listener.port()).collect();
        ports.into_iter().collect()
    }

    pub fn mirrors(&self, port: u16) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| mirror.has(port))
    }

    pub async fn connect(&self, port: u16) -> io::Result<Box<dyn Connection>> {
        Ok(Box::new(self.loopback.connect(port).await?))
    }

    pub fn connector(&self) -> Connector {
        self.loopback.connector()
    }
}
