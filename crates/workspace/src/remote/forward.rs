//! A port on this machine's loopback that leads to one on the worker's.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::connection::Connection;
use crate::wire::Call;

/// Dropping it closes the port and its connections.
pub(super) struct Forward {
    pub port: u16,
    _accepting: JoinSet<()>,
}

impl Forward {
    /// Takes the same number where that is free, since an app may name its own address.
    pub fn open(port_there: u16, connection: &Arc<Connection>) -> io::Result<Self> {
        let (port, listeners) =
            listen_on_localhost(port_there).or_else(|_| listen_on_localhost(0))?;
        let accept = |listener| accept(listener, port_there, Arc::clone(connection));
        Ok(Self { port, _accepting: listeners.into_iter().map(accept).collect() })
    }
}

/// On both of its addresses, or a browser could reach another server under the same name.
fn listen_on_localhost(wanted: u16) -> io::Result<(u16, Vec<TcpListener>)> {
    let first = listen(Ipv4Addr::LOCALHOST.into(), wanted)?;
    let port = first.local_addr()?.port();
    match listen(Ipv6Addr::LOCALHOST.into(), port) {
        Ok(second) => Ok((port, vec![first, second])),
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => Err(error),
        Err(_) => Ok((port, vec![first])),
    }
}

fn listen(address: IpAddr, port: u16) -> io::Result<TcpListener> {
    let listener = std::net::TcpListener::bind((address, port))?;
    listener.set_nonblocking(true)?;
    TcpListener::from_std(listener)
}

async fn accept(listener: TcpListener, port_there: u16, connection: Arc<Connection>) {
    let mut visitors = JoinSet::new();
    while let Ok((visitor, _)) = listener.accept().await {
        while visitors.try_join_next().is_some() {}
        visitors.spawn(pass_on(visitor, port_there, Arc::clone(&connection)));
    }
}

async fn pass_on(mut visitor: TcpStream, port_there: u16, connection: Arc<Connection>) {
    let _ = visitor.set_nodelay(true);
    if let Ok(mut stream) = connection.call(&Call::Connect(port_there)).await {
        let _ = tokio::io::copy_bidirectional(&mut visitor, &mut stream).await;
    }
}
