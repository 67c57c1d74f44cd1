//! Starts a command in the private network, and answers the socket calls that it makes.

use std::io;
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::FutureExt;
use porthole_protocol::Endpoint;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::{AddressFamily, Protocol, SocketAddrUnix, SocketFlags, SocketType, sockopt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use super::namespace::{receive_descriptor, send_descriptor};
use super::router::{Route, Router};
use super::{PrivateNetwork, http_proxy};
use crate::SandboxLimits;
use crate::local::blocking;
use crate::local::checkpoints::Recording;
use crate::local::processes::Reporter;
use crate::local::sandbox::UncoveredFiles;
use crate::local::syscalls::{
    self, FileCalls, Filter, HeldCall, HeldFiles, Receiving, Reply, SocketCall,
};
use crate::network::relay;

/// How long a program that did not mean to block waits to learn whether its connection works.
const DIAL_TIMEOUT: Duration = Duration::from_millis(300);
const MYSQL_PORT: u16 = 3306;

/// A command that is about to start.
pub(in crate::local) struct Attachment {
    channel: UnixStream,
    command: Command,
    files: FileCalls,
}

/// A command that runs. Drop it when the command has ended.
pub(in crate::local) struct Interceptor {
    command: Arc<Command>,
    _receiving: Receiving,
    _answering: AbortOnDropHandle<()>,
}

struct Command {
    id: u64,
    router: Arc<Router>,
    is_job: bool,
}

impl Attachment {
    #[allow(unsafe_code)]
    pub fn new(
        network: &Arc<PrivateNetwork>,
        process: &mut tokio::process::Command,
        limits: &SandboxLimits,
        is_job: bool,
        reporter: Reporter,
        recording: Option<&Recording>,
        uncovered: UncoveredFiles,
    ) -> io::Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let (channel, childs_end) = UnixStream::pair()?;
        let namespace = Arc::clone(&network.loopback.namespace);
        let tracker = recording.map(|recording| recording.track(&limits.protected, is_job));
        // Holding reads slows a command, so only a job, which outlasts the user's edits, pays for it.
        let held = if is_job && uncovered.withholds_secrets() {
            HeldFiles::ReadsAndWrites
        } else if is_job || tracker.is_some() {
            HeldFiles::Writes
        } else {
            HeldFiles::None
        };
        let filter = Filter::new(limits.is_unfiltered(), held);
        let files = FileCalls::new(tracker, uncovered, reporter.clone());
        let in_child = move || {
            namespace.enter()?;
            send_descriptor(&childs_end, filter.install()?)
        };
        // SAFETY: between fork and exec it makes only system calls, which neither allocate nor lock.
        unsafe { process.pre_exec(in_child) };
        let router = Arc::new(Router::new(Arc::clone(network), limits, reporter));
        let id = STARTED.fetch_add(1, Ordering::Relaxed);
        Ok(Self { channel, command: Command { id, router, is_job }, files })
    }

    /// Call it once the process has started. It needs the runtime's context.
    pub fn intercept(self) -> io::Result<Interceptor> {
        let (_receiving, calls) =
            syscalls::receive(receive_descriptor(&self.channel)?, self.files)?;
        let command = Arc::new(self.command);
        let answering = tokio::spawn(Arc::clone(&command).answer_all(calls));
        Ok(Interceptor { command, _receiving, _answering: AbortOnDropHandle::new(answering) })
    }
}

impl Drop for Interceptor {
    fn drop(&mut self) {
        if let Some(mirror) = &self.command.router.network.mirror {
            mirror.close_those_of(self.command.id);
        }
    }
}

impl Command {
    async fn answer_all(
        self: Arc<Self>,
        mut calls: mpsc::UnboundedReceiver<(SocketCall, HeldCall)>,
    ) {
        // A question that is open goes with the command.
        let mut answering = JoinSet::new();
        while let Some((kind, call)) = calls.recv().await {
            while answering.try_join_next().is_some() {}
            answering.spawn(Arc::clone(&self).answer(kind, call));
        }
    }

    async fn answer(self: Arc<Self>, kind: SocketCall, call: HeldCall) {
        let reply = match kind {
            SocketCall::Connect => self.connect(&call).await,
            SocketCall::Listen => Ok(self.listen(&call)),
            SocketCall::Socket { family, kind, protocol } => Ok(datagrams(family, kind, protocol)),
        };
        call.answer(reply.unwrap_or_else(|error| Reply::Return(Err(errno(&error)))));
    }

    async fn connect(&self, call: &HeldCall) -> io::Result<Reply> {
        // The kernel has the right error for arguments that cannot be read.
        match call.address().ok().and_then(|bytes| Destination::parse(&bytes)) {
            Some(Destination::Internet(address)) => match call.socket() {
                Ok(socket) if is_new_tcp(&socket) => self.connect_tcp(socket, address).await,
                _ => Ok(Reply::Proceed),
            },
            Some(Destination::Database { path, port }) if !self.router.has_network => {
                self.connect_database(call.socket()?, path, port).await
            }
            _ => Ok(Reply::Proceed),
        }
    }

    async fn connect_tcp(&self, socket: OwnedFd, address: SocketAddr) -> io::Result<Reply> {
        let (router, endpoint) = (Arc::clone(&self.router), self.router.endpoint(address));
        let network = &self.router.network;
        if network.outbound.is_http_proxy(&endpoint) {
            let (client, outcome) = network.loopback.splice(socket, address).await?;
            tokio::spawn(http_proxy::serve(client, endpoint, router));
            return Ok(Reply::Return(outcome));
        }
        if !endpoint.is_localhost() {
            router.permit(&endpoint).await?;
        } else if let Route::Private = router.route_localhost(endpoint.port).await? {
            return Ok(Reply::Proceed);
        }

        let mut dialing = async move { router.dial(&endpoint, address).await }.boxed();
        let blocks = !rustix::fs::fcntl_getfl(&socket)?.contains(OFlags::NONBLOCK);
        let timeout = if blocks { Duration::MAX } else { DIAL_TIMEOUT };
        if let Ok(dialed) = tokio::time::timeout(timeout, &mut dialing).await {
            dialing = std::future::ready(Ok(dialed?)).boxed();
        }
        let (client, outcome) = network.loopback.splice(socket, address).await?;
        // The relay outlives the command, whose last bytes may still be on their way.
        tokio::spawn(async move {
            if let Ok(server) = dialing.await {
                relay(client, server).await;
            }
        });
        Ok(Reply::Return(outcome))
    }

    /// A database's socket file is judged as its port on the real localhost.
    async fn connect_database(
        &self,
        socket: OwnedFd,
        path: PathBuf,
        port: u16,
    ) -> io::Result<Reply> {
        if !path.exists() {
            return Ok(Reply::Proceed);
        }
        self.router.permit(&Endpoint::localhost(port)).await?;
        let address = SocketAddrUnix::new(path)?;
        Ok(Reply::Return(blocking(move || rustix::net::connect(&socket, &address)).await))
    }

    /// A test's own server is nobody else's business, and may use a port that the user uses too.
    fn listen(&self, call: &HeldCall) -> Reply {
        let (router, is_public) = (&self.router, self.router.has_network);
        let mirror = router.network.mirror.as_ref().filter(|_| self.is_job || is_public);
        let Some((mirror, (socket, address))) =
            mirror.and_then(|it| Some((it, bound_socket(call)?)))
        else {
            return Reply::Proceed;
        };
        let port = address.port();
        if self.is_job && !mirror.has(port) && router.network.outbound.localhost_listens_on(port) {
            let note = format!("Port {port} is taken by another program on this computer.");
            router.note(&Endpoint::localhost(port), &note);
            return Reply::Return(Err(Errno::ADDRINUSE));
        }
        // Porthole listens for the command, so that a mirror never leads to a closed port.
        let listening = rustix::net::listen(&socket, call.backlog());
        if listening.is_ok()
            && let Err(error) = mirror.open(address, is_public, self.id)
            && self.is_job
        {
            let note = format!("Port {port} cannot be opened to the browser: {error}.");
            router.note(&Endpoint::localhost(port), &note);
        }
        Reply::Return(listening)
    }
}

#[derive(Debug, PartialEq)]
enum Destination {
    Internet(SocketAddr),
    Database { path: PathBuf, port: u16 },
}

impl Destination {
    /// Reads a `sockaddr`.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (family, rest) = bytes.split_first_chunk()?;
        let port = u16::from_be_bytes(*rest.first_chunk()?);
        match i32::from(u16::from_ne_bytes(*family)) {
            libc::AF_INET => {
                let address = IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?);
                Some(Self::Internet(SocketAddr::new(address, port)))
            }
            libc::AF_INET6 => {
                let address = *rest.get(6..)?.first_chunk::<16>()?;
                let scope = rest.get(22..).and_then(|rest| rest.first_chunk().copied());
                let scope = scope.map_or(0, u32::from_ne_bytes);
                Some(Self::Internet(SocketAddrV6::new(address.into(), port, 0, scope).into()))
            }
            libc::AF_UNIX => {
                Self::database(str::from_utf8(rest.split(|byte| *byte == 0).next()?).ok()?)
            }
            _ => None,
        }
    }

    fn database(path: &str) -> Option<Self> {
        let port = match path.strip_prefix("/var").unwrap_or(path) {
            "/run/mysqld/mysqld.sock" => MYSQL_PORT,
            other => other.strip_prefix("/run/postgresql/.s.PGSQL.")?.parse().ok()?,
        };
        Some(Self::Database { path: path.into(), port })
    }
}

fn is_tcp(socket: &OwnedFd) -> bool {
    sockopt::socket_type(socket) == Ok(SocketType::STREAM)
}

/// Some programs call `connect` again, to learn how the first call went.
fn is_new_tcp(socket: &OwnedFd) -> bool {
    is_tcp(socket) && rustix::net::getpeername(socket).is_err()
}

fn bound_socket(call: &HeldCall) -> Option<(OwnedFd, SocketAddr)> {
    let socket = call.socket().ok().filter(is_tcp)?;
    let address = SocketAddr::try_from(rustix::net::getsockname(&socket).ok()?).ok()?;
    (address.port() != 0).then_some((socket, address))
}

/// A command that has the whole network gets its UDP and ping sockets from the real one.
fn datagrams(family: i32, kind: i32, protocol: i32) -> Reply {
    let flags = SocketFlags::from_bits_truncate(kind.cast_unsigned());
    let is_datagrams = kind.cast_unsigned() & !flags.bits() == SocketType::DGRAM.as_raw();
    let family = match family {
        libc::AF_INET if is_datagrams => AddressFamily::INET,
        libc::AF_INET6 if is_datagrams => AddressFamily::INET6,
        _ => return Reply::Proceed,
    };
    let protocol = std::num::NonZeroU32::new(protocol.cast_unsigned()).map(Protocol::from_raw);
    let ours = flags | SocketFlags::CLOEXEC;
    match rustix::net::socket_with(family, SocketType::DGRAM, ours, protocol) {
        Ok(socket) => {
            Reply::Descriptor { socket, closes_on_exec: flags.contains(SocketFlags::CLOEXEC) }
        }
        Err(error) => Reply::Return(Err(error)),
    }
}

fn errno(error: &io::Error) -> Errno {
    Errno::from_io_error(error).unwrap_or(match error.kind() {
        io::ErrorKind::PermissionDenied => Errno::ACCESS,
        io::ErrorKind::ConnectionRefused => Errno::CONNREFUSED,
        _ => Errno::HOSTUNREACH,
    })
}
