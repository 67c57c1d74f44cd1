//! Who may talk to the server. Any local process, and any page in the user's browser, can
//! connect to a loopback port, and the API runs commands.

use axum::extract::{Query, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use subtle::ConstantTimeEq;

/// The token travels in the query or the `Authorization` header. A cookie would also be sent to
/// every other port of this host, where the projects' own servers listen.
#[derive(Clone, Deserialize)]
pub struct Token {
    token: String,
}

impl Token {
    pub fn generate() -> Self {
        Self { token: uuid::Uuid::new_v4().simple().to_string() }
    }

    pub fn as_str(&self) -> &str {
        &self.token
    }

    fn offered_by(request: &Request) -> Option<Self> {
        match header_text(request, header::AUTHORIZATION).and_then(|h| h.strip_prefix("Bearer ")) {
            Some(token) => Some(Self { token: token.to_owned() }),
            None => Query::try_from_uri(request.uri()).ok().map(|Query(token)| token),
        }
    }

    fn matches(&self, other: &Self) -> bool {
        self.token.as_bytes().ct_eq(other.token.as_bytes()).into()
    }
}

pub async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    if Token::offered_by(&request).is_some_and(|offered| token.matches(&offered)) {
        return next.run(request).await;
    }
    let message = "The token is missing or out of date. \
        Open the whole address that `porthole serve` printed when it last started.";
    (StatusCode::UNAUTHORIZED, message).into_response()
}

/// Refuses other sites' pages, also one whose name was made to resolve to loopback.
pub async fn require_own_origin(request: Request, next: Next) -> Response {
    let Some(host) = header_text(&request, header::HOST).filter(|host| is_own_host(host)) else {
        let message = "Porthole answers only as 127.0.0.1 or localhost. \
            From another machine, forward the port with `ssh -L`.";
        return (StatusCode::FORBIDDEN, message).into_response();
    };
    let own_origin = format!("http://{host}");
    if request.headers().get(header::ORIGIN).is_some_and(|origin| origin != &own_origin) {
        return (StatusCode::FORBIDDEN, "Porthole answers only its own page.").into_response();
    }
    next.run(request).await
}

/// Only the two names that the server is reached by pass, and not every name of the loopback. Any
/// port will do, since a tunnel may listen on another one than the server.
fn is_own_host(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
    })
}

fn header_text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}
