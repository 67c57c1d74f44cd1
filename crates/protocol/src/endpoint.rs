use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

const LOCALHOST: &str = "localhost";

/// The host and port that a connection goes to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Endpoint {
    /// The host in lower case, with no brackets and no final dot. Every loopback address is
    /// `localhost`.
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    /// `host` is a name or an address, in any spelling.
    pub fn new(host: &str, port: u16) -> Self {
        let name = host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        let host = match name.parse::<IpAddr>().map(|address| address.to_canonical()) {
            Ok(address) if is_loopback(address) => LOCALHOST.to_owned(),
            Ok(address) => address.to_string(),
            Err(_) if name.ends_with(".localhost") => LOCALHOST.to_owned(),
            Err(_) => name,
        };
        Self { host, port }
    }

    pub fn localhost(port: u16) -> Self {
        Self { host: LOCALHOST.to_owned(), port }
    }

    pub fn is_localhost(&self) -> bool {
        self.host == LOCALHOST
    }
}

/// Whether a URL's host, a name or an address in any spelling, is this machine's loopback.
pub fn is_loopback_host(host: &str) -> bool {
    Endpoint::new(host, 0).is_localhost()
}

/// Connecting to the unspecified address reaches the loopback too.
pub fn is_loopback(address: IpAddr) -> bool {
    let address = address.to_canonical();
    address.is_loopback() || address.is_unspecified()
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_host_is_the_same_endpoint() {
        for (host, expected) in [
            ("API.Example.com.", "api.example.com:80"),
            ("127.0.0.2", "localhost:80"),
            ("0.0.0.0", "localhost:80"),
            ("[::1]", "localhost:80"),
            ("::ffff:127.0.0.1", "localhost:80"),
            ("shop.localhost", "localhost:80"),
            ("localhost.example.com", "localhost.example.com:80"),
            ("::ffff:192.0.2.7", "192.0.2.7:80"),
            ("2001:DB8::1", "[2001:db8::1]:80"),
        ] {
            assert_eq!(Endpoint::new(host, 80).to_string(), expected);
        }
    }
}
