//! The SOCKS proxy of a browser context. It holds each WebSocket until that is judged, which
//! Chromium offers no other way to do, and can make a workspace's loopback the context's localhost.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use fast_socks5::server::Socks5ServerProtocol;
use fast_socks5::{ReplyError, Socks5Command};
use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use porthole_protocol::Endpoint;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use super::system_proxy::{Dialed, SystemProxy};
use super::{Connection, NetworkPolicy, relay};
use crate::Workspace;

/// The first byte of a TLS handshake.
const TLS: u8 = 0x16;

#[async_trait]
pub trait SocketGuard: Send + Sync {
    /// Whether a WebSocket may be opened to this http or https origin.
    async fn allows(&self, origin: &str) -> bool;
}

/// Dropping it closes its ports.
pub struct BrowserProxy {
    requests: Port,
    sockets: Port,
    router: Arc<Router>,
}

struct Port {
    address: SocketAddr,
    _accepting: AbortOnDropHandle<()>,
}

struct Router {
    target: Mutex<Option<Target>>,
    system: SystemProxy,
}

#[derive(Clone)]
struct Target {
    /// Weak, since a workspace's jobs end when it is dropped.
    workspace: Weak<dyn Workspace>,
    policy: Arc<dyn NetworkPolicy>,
}

impl BrowserProxy {
    /// Needs the runtime's context.
    pub fn start(guard: Arc<dyn SocketGuard>) -> io::Result<Self> {
        let system = SystemProxy::new(Matcher::from_system());
        let router = Arc::new(Router { target: Mutex::default(), system });
        let (requests, sockets) = (Port::open(&router, None)?, Port::open(&router, Some(guard))?);
        Ok(Self { requests, sockets, router })
    }

    /// Chromium's proxy setting, in which `socks` is for WebSockets. Other requests come here only
    /// if they have to, since the setting takes the place of the system's.
    pub fn setting(&self) -> String {
        let is_proxied = |port| self.router.system.proxy_for(&Endpoint::new("any.invalid", port));
        let has_system_proxy = [80, 443].into_iter().any(|port| is_proxied(port).is_some());
        let way = if has_system_proxy || self.router.target.lock().is_some() {
            format!("socks5://{}", self.requests.address)
        } else {
            "direct://".to_owned()
        };
        format!("http={way};https={way};socks=socks5://{}", self.sockets.address)
    }

    /// The policy only starts services. Where a page may go is for the browser's own rules.
    pub fn lead_to(&self, workspace: &Arc<dyn Workspace>, policy: Arc<dyn NetworkPolicy>) {
        *self.router.target.lock() = Some(Target { workspace: Arc::downgrade(workspace), policy });
    }
}

impl Port {
    fn open(router: &Arc<Router>, guard: Option<Arc<dyn SocketGuard>>) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let accepting = accept(TcpListener::from_std(listener)?, Arc::clone(router), guard);
        Ok(Self { address, _accepting: AbortOnDropHandle::new(tokio::spawn(accepting)) })
    }
}

async fn accept(listener: TcpListener, router: Arc<Router>, guard: Option<Arc<dyn SocketGuard>>) {
    while let Ok((visitor, from)) = listener.accept().await {
        let (router, guard) = (Arc::clone(&router), guard.clone());
        tokio::spawn(async move {
            if is_this_user(from).await {
                serve(visitor, &router, guard.as_deref()).await;
            }
        });
    }
}

/// Chromium cannot sign in to a SOCKS proxy, and other users must not borrow the user's proxy.
#[cfg(target_os = "linux")]
async fn is_this_user(visitor: SocketAddr) -> bool {
    let owner = move || super::listeners::SocketTables::of_this_machine().owner(visitor);
    crate::local::blocking(owner).await == Some(rustix::process::geteuid().as_raw())
}

#[cfg(not(target_os = "linux"))]
async fn is_this_user(_: SocketAddr) -> bool {
    true
}

async fn serve(visitor: TcpStream, router: &Router, guard: Option<&dyn SocketGuard>) -> Option<()> {
    visitor.set_nodelay(true).ok()?;
    let here = visitor.local_addr().ok()?;
    let greeted = Socks5ServerProtocol::accept_no_auth(visitor).await.ok()?;
    let (request, command, target) = greeted.read_command().await.ok()?;
    if command != Socks5Command::TCPConnect {
        return request.reply_error(&ReplyError::CommandNotSupported).await.ok();
    }
    let (host, port) = target.into_string_and_port();
    let endpoint = Endpoint::new(&host, port);
    if let Some(guard) = guard {
        // SOCKS does not tell the scheme, and the first byte does.
        let visitor = request.reply_success(here).await.ok()?;
        let mut first = [0];
        visitor.peek(&mut first).await.ok().filter(|read| *read > 0)?;
        let scheme = if first == [TLS] { "https" } else { "http" };
        if guard.allows(&format!("{scheme}://{endpoint}")).await {
            relay(visitor, router.connect(&endpoint).await?).await;
        }
        return Some(());
    }
    match router.connect(&endpoint).await {
        Some(server) => relay(request.reply_success(here).await.ok()?, server).await,
        None => request.reply_error(&ReplyError::ConnectionRefused).await.ok()?,
    }
    Some(())
}

impl Router {
    async fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Connection>> {
        match self.system.dial(endpoint).await.ok()? {
            Dialed::Open(server) => Some(Box::new(server)),
            Dialed::Localhost if self.target.lock().is_none() => {
                let is_address = endpoint.host.parse::<IpAddr>().is_ok();
                connect_here(if is_address { &endpoint.host } else { "localhost" }, endpoint.port)
                    .await
            }
            Dialed::Localhost => self.connect_to_localhost(endpoint.port).await,
        }
    }

    /// A closed workspace has no ports, and the user's own app must not answer in its place.
    async fn connect_to_localhost(&self, port: u16) -> Option<Box<dyn Connection>> {
        let Target { workspace, policy } = self.target.lock().clone()?;
        let workspace = workspace.upgrade()?;
        if !workspace.listens_on(port).await {
            let Some(started) = policy.start_service(port).await else {
                return connect_here("localhost", port).await;
            };
            started.ok()?;
        }
        workspace.connect(port).await.ok()
    }
}

async fn connect_here(host: &str, port: u16) -> Option<Box<dyn Connection>> {
    let server = TcpStream::connect((host, port)).await.ok()?;
    server.set_nodelay(true).ok()?;
    Some(Box::new(server))
}
