//! Decides where one command's connections go, and notes those that go nowhere.

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::Endpoint;
use tokio::net::TcpStream;

use super::PrivateNetwork;
use crate::local::processes::Reporter;
use crate::network::Dialed;
use crate::{NetworkPolicy, SandboxLimits};

/// A scan of many ports must not flood the output.
const MAX_NOTES: usize = 20;

pub(super) struct Router {
    pub network: Arc<PrivateNetwork>,
    /// The command may reach every host that no rule denies.
    pub has_network: bool,
    /// The command resolves names by itself, and nothing is judged.
    pub is_unfiltered: bool,
    policy: Option<Arc<dyn NetworkPolicy>>,
    reporter: Reporter,
    noted: Mutex<HashSet<Endpoint>>,
}

pub(super) enum Route {
    Private,
    Outside,
}

impl Router {
    pub fn new(network: Arc<PrivateNetwork>, limits: &SandboxLimits, reporter: Reporter) -> Self {
        let (policy, is_unfiltered) = (limits.policy.0.clone(), limits.is_unfiltered());
        if let Some(policy) = policy.as_ref().filter(|_| !is_unfiltered) {
            network.resolver.add_policy(policy);
        }
        let (has_network, noted) = (limits.network, Mutex::default());
        Self { network, has_network, is_unfiltered, policy, reporter, noted }
    }

    pub fn endpoint(&self, address: SocketAddr) -> Endpoint {
        let name = self.network.resolver.name_of(address.ip());
        Endpoint::new(&name.unwrap_or_else(|| address.ip().to_string()), address.port())
    }

    pub async fn permit(&self, endpoint: &Endpoint) -> io::Result<()> {
        let _held = self.reporter.hold();
        let verdict = match &self.policy {
            _ if self.is_unfiltered => Ok(()),
            Some(policy) => policy.permit(endpoint).await,
            None => Err("This command has no network.".to_owned()),
        };
        verdict.map_err(|reason| {
            let note = format!("Porthole refused the connection to {endpoint}. {reason}");
            self.note(endpoint, &note);
            io::Error::new(io::ErrorKind::PermissionDenied, note)
        })
    }

    /// The workspace's own server comes first, then its service that is not started yet, and then
    /// the real localhost.
    pub async fn route_localhost(&self, port: u16) -> io::Result<Route> {
        let (network, endpoint) = (&self.network, Endpoint::localhost(port));
        if network.loopback.recent_listener_on(port).is_some() {
            return Ok(Route::Private);
        }
        if let Some(started) = self.start_service(port).await {
            // This holds after a failure too, so that the user's copy of the app never answers.
            started.unwrap_or_else(|fault| self.note(&endpoint, &fault));
            return Ok(Route::Private);
        }
        if network.mirrors(port) || !network.outbound.localhost_listens_on(port) {
            // A command that waits for its own server to come up asks nobody.
            return Ok(Route::Private);
        }
        self.permit(&endpoint).await.map(|()| Route::Outside)
    }

    /// Dials an endpoint that was permitted. `address` is the one that the command gave.
    pub async fn dial(&self, endpoint: &Endpoint, address: SocketAddr) -> io::Result<TcpStream> {
        let server = if endpoint.is_localhost() || self.is_unfiltered {
            TcpStream::connect(address).await?
        } else {
            self.dial_by_name(endpoint).await?
        };
        server.set_nodelay(true)?;
        Ok(server)
    }

    async fn dial_by_name(&self, endpoint: &Endpoint) -> io::Result<TcpStream> {
        let dialed = self.network.outbound.dial(endpoint).await.inspect_err(|error| {
            // The command may know only a stand-in address, and a connection that was cut.
            self.note(endpoint, &format!("{endpoint} is allowed, but cannot be reached: {error}"));
        });
        match dialed? {
            Dialed::Open(server) => Ok(server),
            Dialed::Localhost => match self.route_localhost(endpoint.port).await? {
                Route::Private => self.network.loopback.connect(endpoint.port).await,
                Route::Outside => TcpStream::connect(("localhost", endpoint.port)).await,
            },
        }
    }

    async fn start_service(&self, port: u16) -> Option<Result<(), String>> {
        let _held = self.reporter.hold();
        self.policy.as_ref()?.start_service(port).await
    }

    /// Once for each endpoint, since programs try again.
    pub fn note(&self, endpoint: &Endpoint, text: &str) {
        let mut noted = self.noted.lock();
        if noted.len() < MAX_NOTES && noted.insert(endpoint.clone()) {
            self.reporter.note(text);
        }
    }
}
