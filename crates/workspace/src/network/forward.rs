//! Ports of this machine's loopback that lead into a workspace's.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::{Connection, relay};

/// Connects to a port of the workspace's loopback.
pub(crate) type Connector =
    Arc<dyn Fn(u16) -> BoxFuture<'static, Option<Box<dyn Connection>>> + Send + Sync>;

/// Dropping it closes the port. Open connections go on until their server ends them.
pub(crate) struct Forward {
    port: u16,
    listeners: Vec<Arc<TcpListener>>,
    _accepting: JoinSet<()>,
}

impl Forward {
    /// Port 0 is any free one. It takes both of localhost's addresses, or a browser could reach
    /// another server under the same name.
    pub fn open(port: u16, target: u16, connector: &Connector) -> io::Result<Self> {
        let first = listen(Ipv4Addr::LOCALHOST.into(), port)?;
        let port = first.local_addr()?.port();
        let listeners = match listen(Ipv6Addr::LOCALHOST.into(), port) {
            Ok(second) => vec![first, second],
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Err(error),
            Err(_) => vec![first],
        };
        Ok(Self::serving(port, listeners, target, connector))
    }

    /// Opens a forward for a server that other machines may reach too.
    #[cfg(target_os = "linux")]
    pub fn open_on(address: IpAddr, port: u16, connector: &Connector) -> io::Result<Self> {
        Ok(Self::serving(port, vec![listen(address, port)?], port, connector))
    }

    fn serving(port: u16, listeners: Vec<TcpListener>, target: u16, connector: &Connector) -> Self {
        let listeners: Vec<_> = listeners.into_iter().map(Arc::new).collect();
        let accept = |listener| accept(listener, target, Arc::clone(connector));
        Self { port, _accepting: listeners.iter().cloned().map(accept).collect(), listeners }
    }
}

/// The port is freed here, before the tasks end, since a server may start again at once.
impl Drop for Forward {
    fn drop(&mut self) {
        for listener in &self.listeners {
            // macOS refuses this, and frees the port when the task has ended.
            let _ = rustix::net::shutdown(listener.as_ref(), rustix::net::Shutdown::Read);
        }
    }
}

/// A forward outlasts its server, so a server that is started again keeps its address.
#[derive(Default)]
pub(crate) struct Forwards(Mutex<HashMap<(u16, bool), Forward>>);

impl Forwards {
    /// Gives the port here. With `keep_number` it is `target`, where that is free.
    pub fn open(&self, target: u16, keep_number: bool, connector: &Connector) -> io::Result<u16> {
        match self.0.lock().entry((target, keep_number)) {
            Entry::Occupied(open) => Ok(open.get().port),
            Entry::Vacant(missing) => {
                let wanted = if keep_number { target } else { 0 };
                let forward = Forward::open(wanted, target, connector)
                    .or_else(|_| Forward::open(0, target, connector))?;
                Ok(missing.insert(forward).port)
            }
        }
    }

    pub fn close_all(&self) {
        self.0.lock().clear();
    }
}

fn listen(address: IpAddr, port: u16) -> io::Result<TcpListener> {
    let listener = std::net::TcpListener::bind((address, port))?;
    listener.set_nonblocking(true)?;
    TcpListener::from_std(listener)
}

async fn accept(listener: Arc<TcpListener>, target: u16, connector: Connector) {
    while let Ok((visitor, _)) = listener.accept().await {
        let _ = visitor.set_nodelay(true);
        let connecting = connector(target);
        tokio::spawn(async move {
            if let Some(server) = connecting.await {
                relay(visitor, server).await;
            }
        });
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    #[tokio::test]
    async fn its_port_is_free_as_soon_as_it_is_dropped() {
        let nowhere: Connector = Arc::new(|_| Box::pin(async { None }));
        let port = Forward::open(0, 1, &nowhere).unwrap().port;
        assert_eq!(Forward::open(port, 1, &nowhere).unwrap().port, port);
    }
}
