//! Where an endpoint's server is.

use porthole_protocol::WireProtocol;
use url::{Host, Url};

use crate::{Endpoint, Problem};

/// Takes the address as people paste it: with the request's own path, or without `/v1`.
pub(crate) fn base_url(endpoint: &Endpoint) -> Result<Url, Problem> {
    let mut url = Url::parse(endpoint.base_url.trim())
        .map_err(|error| Problem::BadAddress(error.to_string()))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Problem::BadAddress("it begins with neither http:// nor https://".into()));
    }
    let path = url.path().trim_end_matches('/');
    let is_azure = url.host_str().is_some_and(|host| host.ends_with(".azure.com"));
    let pasted = ["/chat/completions", "/messages", "/responses"];
    let path = match pasted.into_iter().find_map(|end| path.strip_suffix(end)) {
        Some(base) => base,
        None if is_azure && matches!(path, "" | "/openai") => "/openai/v1",
        None if path.is_empty() && is_nearby(&url) => "/v1",
        None if path.is_empty() && endpoint.protocol == WireProtocol::Anthropic => "/v1",
        None => path,
    }
    .to_owned();
    url.set_path(&path);
    Ok(url)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.host_str().is_some_and(porthole_protocol::is_loopback_host)
}

pub(crate) fn is_nearby(url: &Url) -> bool {
    is_loopback(url)
        || match url.host() {
            Some(Host::Domain(name)) => name.ends_with(".local"),
            Some(Host::Ipv4(address)) => address.is_private(),
            _ => false,
        }
}
