//! WebRTC, WebTransport and passkeys, which pass neither Chromium's interception nor the proxy.
//! `connections.js` asks here first, and uses only what it is given back.

use porthole_cdp::Session;
use porthole_cdp::domains::runtime::{EvaluateParams, ExecutionContextId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::verdict::{Verdict, permitted};
use super::{Initiator, OutgoingRequest};
use crate::BrowserContext;
use crate::page::script;

#[derive(Deserialize)]
struct Message {
    id: u64,
    r#type: String,
    #[serde(default)]
    value: Value,
}

#[derive(Deserialize, Serialize)]
struct IceServer {
    urls: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    username: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    credential: Option<Value>,
}

struct Sender {
    initiator: Initiator,
    /// A shared worker's or a service worker's address, or empty.
    referrer: String,
}

pub(crate) fn on_connection_asked(
    context: &BrowserContext,
    session: &Session,
    world: Option<ExecutionContextId>,
    payload: &str,
) {
    let Ok(Message { id, r#type, value }) = serde_json::from_str(payload) else { return };
    // With no answer, a flow's replay opens no connection.
    if context.seal().is_some() {
        return;
    }
    let (tab, worker) = context.store.read(|state| {
        (state.tab_behind(session), state.worker_with_session(session).map(|it| it.url.clone()))
    });
    let referrer = worker.filter(|_| tab.is_none()).unwrap_or_default();
    let sender = Sender { initiator: Initiator { context: context.clone(), tab }, referrer };
    let session = session.clone();
    tokio::spawn(async move {
        let text = value.as_str().unwrap_or_default();
        let allowed = match r#type.as_str() {
            "servers" => json!(sender.allowed_servers(&value).await),
            "sdp" => json!(sender.allowed_sdp(text).await),
            _ => json!(sender.allowed_url(text).await),
        };
        let answer = EvaluateParams::new(script::answer_connection(id, &allowed));
        session.send(EvaluateParams { context_id: world, ..answer });
    });
}

impl Sender {
    async fn allowed_url(&self, url: &str) -> Option<String> {
        let url = String::from(Url::parse(url).ok()?);
        let request = self.request_to(url.clone());
        permitted(std::slice::from_ref(&self.initiator), &request).await.then_some(url)
    }

    async fn allowed_servers(&self, servers: &Value) -> Vec<IceServer> {
        let mut allowed = Vec::new();
        for server in Vec::<IceServer>::deserialize(servers).unwrap_or_default() {
            if self.may_reach(server_address(&server.urls)).await {
                allowed.push(server);
            }
        }
        allowed
    }

    /// A session description, or a single candidate, without the candidates that are not allowed.
    async fn allowed_sdp(&self, sdp: &str) -> String {
        let mut allowed = String::new();
        for line in sdp.split_inclusive('\n') {
            let is_allowed = match line.to_ascii_lowercase().split_once("candidate:") {
                None => true,
                Some((_, candidate)) => match candidate.split(' ').collect::<Vec<_>>()[..] {
                    [_, _, _, _, host, ..] if is_generated_name(host) => true,
                    [_, _, _, _, host, port, ..] => self.may_reach(peer_address(host, port)).await,
                    _ => false,
                },
            };
            if is_allowed {
                allowed += line;
            }
        }
        allowed
    }

    /// WebRTC has no origins, so a rule against either origin of a host and port holds for it.
    async fn may_reach(&self, address: Option<String>) -> bool {
        let Some(address) = address else { return false };
        let plain = format!("http://{address}");
        let verdict = self.initiator.verdict(&self.request_to(plain.clone()));
        let is_denied = matches!(verdict, Verdict::Deny(_));
        let url = if is_denied { plain } else { format!("https://{address}") };
        self.allowed_url(&url).await.is_some()
    }

    fn request_to(&self, url: String) -> OutgoingRequest {
        OutgoingRequest { url, referrer: self.referrer.clone(), ..OutgoingRequest::default() }
    }
}

/// The host and port of a URL such as `turn:example.com?transport=tcp`.
fn server_address(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once(':')?;
    let address = rest.split('?').next()?;
    let usual_port = if scheme.ends_with(['s', 'S']) { "5349" } else { "3478" };
    let given = address.rsplit_once(':').filter(|_| !address.ends_with(']'));
    let (host, port) = given.unwrap_or((address, usual_port));
    peer_address(host.trim_matches(['[', ']']), port)
}

/// Only plain hosts pass, since WebRTC might read an odd one in another way than a URL does.
fn peer_address(host: &str, port: &str) -> Option<String> {
    let is_plain = host.chars().all(|it| it.is_ascii_alphanumeric() || ".-_:".contains(it));
    let port: u16 = port.parse().ok().filter(|_| is_plain)?;
    Some(if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
}

/// A browser hides its own address behind a random name, which only the local link resolves.
fn is_generated_name(host: &str) -> bool {
    let name = host.strip_suffix(".local").unwrap_or_default();
    name.len() == 36 && name.chars().all(|it| it.is_ascii_hexdigit() || it == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_address_of_an_ice_server() {
        let cases = [
            ("stun:relay.test", Some("relay.test:3478")),
            ("turns:relay.test?transport=tcp", Some("relay.test:5349")),
            ("turn:127.0.0.1:99?transport=udp", Some("127.0.0.1:99")),
            ("stun:[::1]", Some("[::1]:3478")),
            ("stun:[::1]:99", Some("[::1]:99")),
            ("turn:localhost/@relay.test", None),
            ("relay.test", None),
        ];
        for (url, address) in cases {
            assert_eq!(server_address(url).as_deref(), address, "{url}");
        }
    }
}
