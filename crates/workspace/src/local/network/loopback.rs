//! The private loopback as Porthole uses it: who listens there, and connections in and out.

use std::collections::HashMap;
use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::namespace::{Namespace, send_descriptor};
use crate::Connection;
use crate::local::blocking;
use crate::local::syscalls::{Filter, HeldFiles};
use crate::network::{Connector, SocketTables};

/// How many sockets one trip into the namespace brings.
const SOCKET_BATCH: usize = 16;
/// Reading the tables takes about a millisecond, and a test suite connects thousands of times.
const LISTENER_CACHE_TIME: Duration = Duration::from_millis(200);
const SPLICE_TIMEOUT: Duration = Duration::from_secs(5);
const DNS_PORT: u16 = 53;

pub(super) struct Loopback {
    pub namespace: Arc<Namespace>,
    tables: SocketTables,
    seen: Mutex<(Instant, Vec<SocketAddr>)>,
    /// Unconnected sockets, by whether they are IPv6.
    spare: Mutex<HashMap<bool, Vec<OwnedFd>>>,
    /// Where a socket that may leave the namespace is connected in place of its destination.
    exit: tokio::sync::Mutex<TcpListener>,
    exit_port: u16,
}

impl Loopback {
    /// Also gives the socket for its name server. Blocks, and needs the runtime's context.
    #[allow(unsafe_code)]
    pub fn create(bubblewrap: &Path) -> io::Result<(Self, UdpSocket)> {
        let namespace = Namespace::create(bubblewrap)?;
        let trial = Filter::new(false, HeldFiles::None);
        let make = move |channel: &UnixStream| {
            let dns = socket(AddressFamily::INET, SocketType::DGRAM)?;
            rustix::net::bind(&dns, &SocketAddr::from((Ipv4Addr::LOCALHOST, DNS_PORT)))?;
            send_descriptor(channel, dns)?;
            send_descriptor(channel, listen_on_every_address()?)?;
            send_table(channel, c"/proc/self/net/tcp")?;
            // A kernel may have no IPv6.
            let _ = send_table(channel, c"/proc/self/net/tcp6");
            trial.install().map(drop)
        };
        // SAFETY: `make` only makes system calls.
        let mut made = unsafe { namespace.fetch(make) }?.into_iter();
        let (dns, exit) = made.next().zip(made.next()).ok_or(io::ErrorKind::NotFound)?;
        let exit = TcpListener::from_std(exit.into())?;
        let loopback = Self {
            namespace,
            tables: SocketTables::new(made.map(File::from).collect()),
            seen: Mutex::new((Instant::now(), Vec::new())),
            spare: Mutex::default(),
            exit_port: exit.local_addr()?.port(),
            exit: exit.into(),
        };
        Ok((loopback, dns.into()))
    }

    pub fn listeners(&self) -> Vec<SocketAddr> {
        let mut listeners = self.tables.listeners();
        listeners.retain(|listener| listener.port() != self.exit_port);
        *self.seen.lock() = (Instant::now(), listeners.clone());
        listeners
    }

    pub fn listener_on(&self, port: u16) -> Option<SocketAddr> {
        self.listeners().into_iter().find(|listener| listener.port() == port)
    }

    /// The result may be a listener that has just closed, which then refuses the connection.
    pub fn recent_listener_on(&self, port: u16) -> Option<SocketAddr> {
        let (when, listeners) = self.seen.lock().clone();
        let seen = listeners.into_iter().find(|listener| listener.port() == port);
        seen.filter(|_| when.elapsed() < LISTENER_CACHE_TIME).or_else(|| self.listener_on(port))
    }

    pub async fn connect(self: &Arc<Self>, port: u16) -> io::Result<TcpStream> {
        let mut address = self.recent_listener_on(port).ok_or(io::ErrorKind::ConnectionRefused)?;
        if address.ip().is_unspecified() {
            address.set_ip(localhost(address.is_ipv6()));
        }
        let this = Arc::clone(self);
        let socket = blocking(move || this.take_socket(address.is_ipv6())).await?;
        let stream = TcpSocket::from_std_stream(socket.into()).connect(address).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    pub fn connector(self: &Arc<Self>) -> Connector {
        let loopback = Arc::downgrade(self);
        Arc::new(move |port| {
            let loopback = loopback.upgrade();
            Box::pin(async move {
                let server: Box<dyn Connection> = Box::new(loopback?.connect(port).await.ok()?);
                Some(server)
            })
        })
    }

    /// Connects a command's socket to Porthole in place of `destination`. Gives Porthole's end, and
    /// what the command's own `connect` is to return.
    pub async fn splice(
        &self,
        socket: OwnedFd,
        destination: SocketAddr,
    ) -> io::Result<(TcpStream, Result<(), Errno>)> {
        let address = match destination.ip() {
            IpAddr::V6(ip) if ip.to_ipv4_mapped().is_some() => {
                Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()
            }
            ip => localhost(ip.is_ipv6()),
        };
        let address = SocketAddr::new(address, self.exit_port);
        let exit = self.exit.lock().await;
        let connecting = blocking(move || match rustix::net::connect(&socket, &address) {
            outcome @ (Ok(()) | Err(Errno::INPROGRESS)) => {
                Ok((outcome, SocketAddr::try_from(rustix::net::getsockname(&socket)?)?))
            }
            Err(error) => Err(error),
        });
        let (outcome, from) = connecting.await?;
        loop {
            let (stream, peer) = tokio::time::timeout(SPLICE_TIMEOUT, exit.accept()).await??;
            // Any other is a command that found the port by itself.
            if peer.port() == from.port() && peer.ip().to_canonical() == from.ip().to_canonical() {
                stream.set_nodelay(true)?;
                return Ok((stream, outcome));
            }
        }
    }

    #[allow(unsafe_code)]
    fn take_socket(&self, is_ipv6: bool) -> io::Result<OwnedFd> {
        let mut all = self.spare.lock();
        let spare = all.entry(is_ipv6).or_default();
        if spare.is_empty() {
            let family = if is_ipv6 { AddressFamily::INET6 } else { AddressFamily::INET };
            let make = move |channel: &UnixStream| {
                (0..SOCKET_BATCH)
                    .try_for_each(|_| send_descriptor(channel, socket(family, SocketType::STREAM)?))
            };
            // SAFETY: `make` only makes system calls.
            *spare = unsafe { self.namespace.fetch(make) }?;
        }
        spare.pop().ok_or_else(|| io::Error::other("no socket could be made in the network"))
    }
}

fn localhost(is_ipv6: bool) -> IpAddr {
    if is_ipv6 { Ipv6Addr::LOCALHOST.into() } else { Ipv4Addr::LOCALHOST.into() }
}

fn socket(family: AddressFamily, kind: SocketType) -> io::Result<OwnedFd> {
    Ok(rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK, None)?)
}

fn listen_on_every_address() -> io::Result<OwnedFd> {
    let (listener, address) = match socket(AddressFamily::INET6, SocketType::STREAM) {
        Ok(both) => (both, IpAddr::from(Ipv6Addr::UNSPECIFIED)),
        Err(_) => (socket(AddressFamily::INET, SocketType::STREAM)?, Ipv4Addr::UNSPECIFIED.into()),
    };
    rustix::net::bind(&listener, &SocketAddr::new(address, 0))?;
    rustix::net::listen(&listener, libc::SOMAXCONN)?;
    Ok(listener)
}

fn send_table(channel: &UnixStream, path: &CStr) -> io::Result<()> {
    send_descriptor(channel, rustix::fs::open(path, OFlags::CLOEXEC, Mode::empty())?)
}
