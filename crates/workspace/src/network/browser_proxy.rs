//! The SOCKS proxy through which a browser context sees a workspace's loopback as its localhost.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Weak};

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

/// Dropping it closes its port.
pub struct BrowserProxy {
    address: SocketAddr,
    router: Arc<Router>,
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
    pub fn start() -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let system = SystemProxy::new(Matcher::from_system());
        let router = Arc::new(Router { target: Mutex::default(), system });
        let accepting = accept(TcpListener::from_std(listener)?, Arc::clone(&router));
        Ok(Self { address, router, _accepting: AbortOnDropHandle::new(tokio::spawn(accepting)) })
    }

    pub fn url(&self) -> String {
        format!("socks5://{}", self.address)
    }

    /// The policy only starts services. Where a page may go is for the browser's own rules.
    pub fn lead_to(&self, workspace: &Arc<dyn Workspace>, policy: Arc<dyn NetworkPolicy>) {
        *self.router.target.lock() = Some(Target { workspace: Arc::downgrade(workspace), policy });
    }
}

async fn accept(listener: TcpListener, router: Arc<Router>) {
    while let Ok((visitor, from)) = listener.accept().await {
        let router = Arc::clone(&router);
        tokio::spawn(async move {
            if is_this_user(from).await {
                serve(visitor, &router).await;
            }
        });
    }
}

/// Chromium cannot sign in to a SOCKS proxy, and other users must not borrow the person's proxy.
#[cfg(target_os = "linux")]
async fn is_this_user(visitor: SocketAddr) -> bool {
    let owner = move || super::listeners::SocketTables::of_this_machine().owner(visitor);
    crate::local::blocking(owner).await == Some(rustix::process::geteuid().as_raw())
}

#[cfg(not(target_os = "linux"))]
async fn is_this_user(_: SocketAddr) -> bool {
    true
}

async fn serve(visitor: TcpStream, router: &Router) -> Option<()> {
    visitor.set_nodelay(true).ok()?;
    let here = visitor.local_addr().ok()?;
    let greeted = Socks5ServerProtocol::accept_no_auth(visitor).await.ok()?;
    let (request, command, target) = greeted.read_command().await.ok()?;
    if command != Socks5Command::TCPConnect {
        return request.reply_error(&ReplyError::CommandNotSupported).await.ok();
    }
    let (host, port) = target.into_string_and_port();
    match router.connect(&Endpoint::new(&host, port)).await {
        Some(server) => relay(request.reply_success(here).await.ok()?, server).await,
        None => request.reply_error(&ReplyError::ConnectionRefused).await.ok()?,
    }
    Some(())
}

impl Router {
    async fn connect(&self, endpoint: &Endpoint) -> Option<Box<dyn Connection>> {
        match self.system.dial(endpoint).await.ok()? {
            Dialed::Open(server) => Some(Box::new(server)),
            Dialed::Localhost => self.connect_to_localhost(endpoint.port).await,
        }
    }

    /// A closed workspace has no ports, and the person's own app must not answer in its place.
    async fn connect_to_localhost(&self, port: u16) -> Option<Box<dyn Connection>> {
        let Target { workspace, policy } = self.target.lock().clone()?;
        let workspace = workspace.upgrade()?;
        if !workspace.listens_on(port).await {
            let Some(started) = policy.start_service(port).await else {
                let server = TcpStream::connect(("localhost", port)).await.ok()?;
                server.set_nodelay(true).ok()?;
                return Some(Box::new(server));
            };
            started.ok()?;
        }
        workspace.connect(port).await.ok()
    }
}
