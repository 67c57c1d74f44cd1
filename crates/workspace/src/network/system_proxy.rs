//! Connections to other machines, through the system's proxy where there is one.

use std::io;

use hyper::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use porthole_protocol::{Endpoint, is_loopback};
use tokio::net::TcpStream;
use tower_service::Service;

const SOCKS_PORT: u16 = 1080;

pub(crate) struct SystemProxy(Matcher);

pub(crate) enum Dialed {
    Open(TcpStream),
    /// The name stands for the loopback, where the workspace's own ports come first.
    Localhost,
}

impl SystemProxy {
    pub fn new(matcher: Matcher) -> Self {
        Self(matcher)
    }

    pub async fn dial(&self, endpoint: &Endpoint) -> io::Result<Dialed> {
        match self.proxy_for(endpoint) {
            Some((proxy, target)) => Ok(Dialed::Open(tunnel(&proxy, target).await?)),
            None => Self::dial_directly(endpoint).await,
        }
    }

    pub fn proxy_for(&self, endpoint: &Endpoint) -> Option<(Intercept, Uri)> {
        let scheme = if endpoint.port == 80 { "http" } else { "https" };
        let target: Uri = format!("{scheme}://{endpoint}").parse().ok()?;
        let proxy = self.0.intercept(&target).filter(|_| !endpoint.is_localhost())?;
        Some((proxy, target))
    }

    pub async fn dial_directly(endpoint: &Endpoint) -> io::Result<Dialed> {
        if endpoint.is_localhost() {
            return Ok(Dialed::Localhost);
        }
        let found = tokio::net::lookup_host((endpoint.host.as_str(), endpoint.port)).await?;
        let addresses: Vec<_> = found.collect();
        if addresses.iter().any(|address| is_loopback(address.ip())) {
            return Ok(Dialed::Localhost);
        }
        let stream = TcpStream::connect(addresses.as_slice()).await?;
        stream.set_nodelay(true)?;
        Ok(Dialed::Open(stream))
    }
}

async fn tunnel(proxy: &Intercept, target: Uri) -> io::Result<TcpStream> {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    let address = proxy.uri();
    let failed = |cause: String| io::Error::other(format!("the proxy {address} failed: {cause}"));
    let stream = match address.scheme_str() {
        Some("http") => {
            let mut tunnel = Tunnel::new(address.clone(), connector);
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            tunnel.call(target).await.map_err(|error| failed(error.to_string()))?
        }
        Some("socks5" | "socks5h") => {
            let (host, port) = (address.host().unwrap_or_default(), address.port_u16());
            let with_port = format!("socks5://{host}:{}", port.unwrap_or(SOCKS_PORT));
            let mut socks = SocksV5::new(with_port.parse().map_err(io::Error::other)?, connector);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.to_owned(), password.to_owned());
            }
            socks.call(target).await.map_err(|error| failed(error.to_string()))?
        }
        _ => return Err(failed("Porthole speaks only to http:// and socks5:// proxies".into())),
    };
    Ok(stream.into_inner())
}
