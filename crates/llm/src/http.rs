//! One provider's server over HTTP: keys, clients, and failures before a reply begins.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use porthole_protocol::WireProtocol;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Client, RequestBuilder, Response, StatusCode, redirect};
use serde_json::Value;
use url::{Position, Url};

use crate::address::{base_url, is_loopback};
use crate::error_response::{ErrorResponse, is_html, quote};
use crate::quirks::{KeyHeader, Quirks};
use crate::wire::OutgoingRequest;
use crate::{Endpoint, ModelError, Problem, retry, routes};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ERROR: usize = 64 * 1024;
/// OpenRouter's list of models, the longest, is a few megabytes.
const MAX_JSON: usize = 32 * 1024 * 1024;

pub(crate) struct Server {
    pub endpoint: Endpoint,
    pub local: bool,
    /// The known quirks, before any that are learned.
    pub quirks: Quirks,
    base: Url,
    headers: HeaderMap,
    client: Client,
}

impl Server {
    pub fn new(endpoint: &Endpoint) -> Result<Self, ModelError> {
        Self::open(endpoint, None)
    }

    /// The server as this model is reached there, which on a cloud depends on its maker.
    pub fn for_model(endpoint: &Endpoint, model: &str) -> Result<Self, ModelError> {
        Self::open(endpoint, Some(model))
    }

    fn open(endpoint: &Endpoint, model: Option<&str>) -> Result<Self, ModelError> {
        let open = |mut endpoint: Endpoint| {
            let (mut base, known) = (base_url(&endpoint)?, endpoint.known());
            let mut quirks = known.map_or(Quirks::USUAL, |known| known.quirks);
            if let Some((known, model)) = known.zip(model)
                && let Some((route, url)) = routes::find(known, endpoint.protocol, model, &base)
            {
                (endpoint.protocol, quirks, base) = (route.protocol, route.quirks, url);
            }
            Ok(Self {
                local: endpoint.is_local(),
                headers: headers(&endpoint, quirks)?,
                client: client_for(&base)?,
                endpoint,
                quirks,
                base,
            })
        };
        open(endpoint.clone())
            .map_err(|problem| ModelError { provider: endpoint.name.clone(), problem })
    }

    pub fn error(&self, problem: Problem) -> ModelError {
        ModelError { provider: self.endpoint.name.clone(), problem }
    }

    /// A path under the base URL. Local servers keep their own API beside it, at `../`.
    pub fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.client.get(url).headers(self.headers.clone())
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.client.post(self.url(path)).headers(self.headers.clone()).json(body)
    }

    pub fn post_reply(&self, outgoing: &OutgoingRequest) -> RequestBuilder {
        let post = self.post(&outgoing.path, &outgoing.body);
        outgoing.header.into_iter().fold(post, |post, (name, value)| post.header(name, value))
    }

    /// A token can end before its time, so one that is refused is renewed once.
    async fn send_signed_in(&self, request: RequestBuilder) -> Result<Response, Problem> {
        let send = async |request: RequestBuilder| {
            request.send().await.map_err(|error| self.transport_problem(&error))
        };
        let Some(tokens) = &self.endpoint.tokens else { return send(request).await };
        let place =
            if self.quirks.token_as_key { self.quirks.key_header } else { KeyHeader::Bearer };
        let header = |token: &str| credential(place, self.endpoint.protocol, token);
        let (token, again) = (tokens.get(None).await?, request.try_clone());
        let response = send(request.headers(header(&token)?)).await?;
        match again.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            Some(again) => send(again.headers(header(&tokens.get(Some(&token)).await?)?)).await,
            None => Ok(response),
        }
    }

    /// Gives only a response whose status is a success.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Problem> {
        let response = self.send_signed_in(request).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // Following a redirect could hand the key to another host.
        if status.is_redirection()
            && let Some(place) = response.headers().get(LOCATION)
        {
            let place = String::from_utf8_lossy(place.as_bytes());
            return Err(Problem::Moved(quote(&place, &self.endpoint)));
        }
        let wait = retry::retry_after(response.headers());
        let body = read_text(response, MAX_ERROR).await.unwrap_or_default();
        Err(ErrorResponse { status: Some(status.as_u16()), body: &body, wait }
            .problem(&self.endpoint))
    }

    pub async fn json(&self, request: RequestBuilder, limit: Duration) -> Result<Value, Problem> {
        let response = self.send(request.timeout(limit)).await?;
        let body = read_text(response, MAX_JSON).await;
        self.parse(&body.map_err(|error| self.transport_problem(&error))?)
    }

    pub fn parse(&self, body: &str) -> Result<Value, Problem> {
        porthole_protocol::json::parse(body.as_bytes()).map_err(|_| match body.trim() {
            "" => Problem::Empty,
            page if is_html(page) => Problem::Html,
            text => Problem::Garbled(quote(text, &self.endpoint)),
        })
    }

    fn transport_problem(&self, error: &reqwest::Error) -> Problem {
        let cause = if error.is_timeout() {
            "no answer in time".to_owned()
        } else {
            quote(&root_cause(error), &self.endpoint)
        };
        if cause.contains("certificate") {
            return Problem::Untrusted(cause);
        }
        // A password or a query in the URL may be a secret.
        let place = &self.base[Position::BeforeHost..Position::AfterPath];
        let address = format!("{}://{place}", self.base.scheme());
        Problem::Unreachable { address, cause, local: self.local }
    }
}

async fn read_text(mut response: Response, limit: usize) -> reqwest::Result<String> {
    let mut bytes = Vec::new();
    while bytes.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// reqwest's own message says only that a request failed.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn secret(what: &str, text: &str) -> Result<HeaderValue, Problem> {
    let mut value = HeaderValue::from_str(text).map_err(|_| Problem::BadHeader(what.to_owned()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn credential(place: KeyHeader, protocol: WireProtocol, key: &str) -> Result<HeaderMap, Problem> {
    let (name, text) = match (place, protocol) {
        (KeyHeader::Named(name), _) => (HeaderName::from_static(name), key.to_owned()),
        (KeyHeader::OfProtocol, WireProtocol::Anthropic) => {
            (HeaderName::from_static("x-api-key"), key.to_owned())
        }
        _ => (AUTHORIZATION, format!("Bearer {key}")),
    };
    Ok(HeaderMap::from_iter([(name, secret("the key", &text)?)]))
}

fn headers(endpoint: &Endpoint, quirks: Quirks) -> Result<HeaderMap, Problem> {
    let mut headers = match endpoint.clean_key() {
        Some(key) => credential(quirks.key_header, endpoint.protocol, key)?,
        None => HeaderMap::new(),
    };
    if endpoint.protocol == WireProtocol::Anthropic && !quirks.model_in_path {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    for (name, value) in &endpoint.headers {
        let header = HeaderName::try_from(name.trim())
            .map_err(|_| Problem::BadHeader("a header's name".to_owned()))?;
        headers.insert(header, secret(name, value.trim())?);
    }
    Ok(headers)
}

/// A client that trusts what the system trusts, and follows no redirects.
pub fn client_for(base: &Url) -> Result<Client, Problem> {
    // The client is shared, so that the trust store is read once and connections outlive a turn.
    static REMOTE: OnceLock<Result<Client, Problem>> = OnceLock::new();

    let build = || client_builder(base).build().map_err(|it| Problem::Untrusted(root_cause(&it)));
    if is_loopback(base) { build() } else { REMOTE.get_or_init(build).clone() }
}

pub fn client_builder(base: &Url) -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is quick to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .user_agent(concat!("porthole/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    match (is_loopback(base), base.scheme()) {
        // Reading the system's certificates would be most of the time to the first request.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}
