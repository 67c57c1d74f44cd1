//! Bounded requests.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{ClientBuilder, RequestBuilder, Response};
use serde_json::Value;
use url::{Host, Url};

use crate::address::is_public;
use crate::error::WebError;

pub const TIMEOUT: Duration = Duration::from_secs(15);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(120);
pub const MAX_REDIRECTS: usize = 5;
/// A registry lists every release of a package.
const MAX_SERVICE_BYTES: usize = 30_000_000;

pub struct Body {
    /// The media type in lower case, without its parameters.
    pub media_type: String,
    pub text: String,
    pub is_cut: bool,
}

/// Asks a host whose every address passes `is_allowed`, and connects to those very addresses, so
/// that a second lookup cannot give another. It follows no redirect.
pub async fn get_checked(url: &Url, is_allowed: fn(IpAddr) -> bool) -> Result<Response, WebError> {
    let port = url.port_or_known_default().unwrap_or_default();
    let addresses: Vec<SocketAddr> = match url.host() {
        Some(Host::Ipv4(address)) => vec![(address, port).into()],
        Some(Host::Ipv6(address)) => vec![(address, port).into()],
        Some(Host::Domain(name)) => {
            let found = tokio::net::lookup_host((name, port)).await;
            found.map_err(|error| unreachable(url, &error))?.collect()
        }
        None => return Err(WebError::BadUrl(url.to_string())),
    };
    if !addresses.iter().all(|address| is_allowed(address.ip())) {
        return Err(WebError::NotPublic(host_of(url)));
    }
    let pinned = porthole_llm::client_builder(url).resolve_to_addrs(&host_of(url), &addresses);
    let accepted = "text/markdown, text/html;q=0.9, */*;q=0.5";
    send(url, client(pinned, url)?.get(url.clone()).header("accept", accepted)).await
}

/// Sends a request to a host that Porthole or the user chose, never the model.
pub async fn request_service(
    url: &Url,
    shape: impl FnOnce(reqwest::Client, Url) -> RequestBuilder,
) -> Result<Body, WebError> {
    let client = client(porthole_llm::client_builder(url).timeout(TIMEOUT), url)?;
    read(url, send(url, shape(client, url.clone())).await?, MAX_SERVICE_BYTES).await
}

/// Follows redirects, which a request with a key in it must not.
pub async fn get_service(url: &Url) -> Result<Body, WebError> {
    let redirects = reqwest::redirect::Policy::limited(MAX_REDIRECTS);
    let client =
        client(porthole_llm::client_builder(url).timeout(TIMEOUT).redirect(redirects), url)?;
    read(url, send(url, client.get(url.clone())).await?, MAX_SERVICE_BYTES).await
}

pub fn json_of(url: &Url, body: &Body) -> Result<Value, WebError> {
    serde_json::from_str(&body.text).map_err(|_| WebError::Unreadable(host_of(url)))
}

pub fn redirect_of(url: &Url, response: &Response) -> Option<Url> {
    let place = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    url.join(&String::from_utf8_lossy(place.as_bytes())).ok()
}

/// A file that a service named. It may lie on that service's own host, or on a public one.
pub async fn download(url: &Url, service: &Url) -> Result<Vec<u8>, WebError> {
    let is_allowed = if url.origin() == service.origin() { |_| true } else { is_public };
    let downloading = async {
        let response = get_checked(url, is_allowed).await?;
        check_status(url, &response)?;
        read_bytes(url, response, MAX_SERVICE_BYTES).await
    };
    let downloaded = tokio::time::timeout(DOWNLOAD_TIMEOUT, downloading).await;
    downloaded.map_err(|_| WebError::TooSlow(DOWNLOAD_TIMEOUT.as_secs()))?
}

fn check_status(url: &Url, response: &Response) -> Result<(), WebError> {
    if response.status().is_success() {
        return Ok(());
    }
    Err(WebError::Status { host: host_of(url), status: response.status() })
}

/// Reads the body, and stops shortly after `limit` bytes.
async fn read_bytes(url: &Url, mut response: Response, limit: usize) -> Result<Vec<u8>, WebError> {
    let mut bytes = Vec::new();
    while bytes.len() <= limit
        && let Some(chunk) = response.chunk().await.map_err(|error| unreachable(url, &error))?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

pub async fn read(url: &Url, response: Response, limit: usize) -> Result<Body, WebError> {
    check_status(url, &response)?;
    let header = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let header = header.unwrap_or_default().to_lowercase();
    let media_type = header.split(';').next().unwrap_or_default().trim().to_owned();
    if !is_textual(&media_type) {
        return Err(WebError::Binary(media_type));
    }
    let mut bytes = read_bytes(url, response, limit).await?;
    let is_cut = bytes.len() > limit;
    bytes.truncate(limit);
    let charset = header.split_once("charset=").map(|(_, name)| name.trim_matches(['"', ' ', ';']));
    let encoding = charset.and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8);
    let text = encoding.decode(&bytes).0.into_owned();
    if text.contains('\0') {
        return Err(WebError::Binary("binary data".to_owned()));
    }
    Ok(Body { media_type, text, is_cut })
}

fn is_textual(media_type: &str) -> bool {
    let endings = ["json", "xml", "javascript", "typescript", "yaml", "toml", "x-sh"];
    media_type.is_empty()
        || media_type.starts_with("text/")
        || endings.iter().any(|ending| media_type.ends_with(ending))
}

fn client(builder: ClientBuilder, url: &Url) -> Result<reqwest::Client, WebError> {
    builder.build().map_err(|error| unreachable(url, &error))
}

async fn send(url: &Url, request: RequestBuilder) -> Result<Response, WebError> {
    request.send().await.map_err(|error| unreachable(url, &error))
}

fn unreachable(url: &Url, error: &(dyn std::error::Error + 'static)) -> WebError {
    WebError::Unreachable { host: host_of(url), cause: porthole_llm::root_cause(error) }
}

fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().to_owned()
}
