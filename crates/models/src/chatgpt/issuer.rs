//! The requests to OpenAI's sign-in server.

use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::error::{SignInError, plain_code};
use super::id_token::KeySet;

/// What the tokens are for.
pub(super) const RESOURCE: &str = "https://api.openai.com/v1";
const TIME_LIMIT: Duration = Duration::from_secs(15);
const REVOKE_WAITS: [Duration; 3] =
    [Duration::ZERO, Duration::from_millis(300), Duration::from_secs(1)];

type Result<T> = std::result::Result<T, SignInError>;

pub(super) struct Issuer {
    pub name: String,
    pub authorization: Url,
    token: Url,
    revocation: Option<Url>,
    keys: Url,
    client: Client,
}

#[derive(Deserialize)]
pub(super) struct Granted {
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
    pub id_token: Option<String>,
    pub expires_in: Option<f64>,
    pub scope: Option<String>,
}

impl Issuer {
    pub async fn discover(name: &str) -> Result<Self> {
        let name = name.trim().trim_end_matches('/');
        let url = Url::parse(&format!("{name}/.well-known/openid-configuration"));
        let url = url.map_err(|error| SignInError::Unreachable(error.to_string()))?;
        let client = porthole_llm::client_for(&url);
        let client = client.map_err(|problem| SignInError::Unreachable(problem.to_string()))?;
        let found: Value = public_json(client.get(url.clone())).await?;
        if found["issuer"] != name {
            return Err(SignInError::Garbled("another issuer"));
        }
        let endpoint = |field: &str| {
            let endpoint = found[field].as_str().and_then(|text| Url::parse(text).ok());
            let endpoint = endpoint.filter(|endpoint| endpoint.origin() == url.origin());
            endpoint.ok_or(SignInError::Garbled("an endpoint is missing, or on another host"))
        };
        Ok(Self {
            name: name.to_owned(),
            authorization: endpoint("authorization_endpoint")?,
            token: endpoint("token_endpoint")?,
            revocation: endpoint("revocation_endpoint").ok(),
            keys: endpoint("jwks_uri")?,
            client,
        })
    }

    pub async fn keys(&self) -> Result<KeySet> {
        public_json(self.client.get(self.keys.clone())).await
    }

    pub async fn grant(&self, fields: &[(&str, &str)]) -> Result<Granted> {
        let fields = [fields, &[("resource", RESOURCE)]].concat();
        let (status, body) = send(self.post(&self.token, &fields)).await?;
        if status.is_success() {
            return serde_json::from_value(body).map_err(|_| SignInError::Garbled("no tokens"));
        }
        let code = body["error"].as_str().or(body["error"]["code"].as_str());
        Err(match (status.as_u16(), code) {
            (400..=403, Some(code)) => SignInError::Refused(plain_code(code)),
            (status, _) => SignInError::Unreachable(format!("HTTP {status}")),
        })
    }

    /// Gives whether the server confirmed it.
    pub async fn revoke(&self, client_id: &str, refresh_token: &str) -> bool {
        let Some(url) = &self.revocation else { return false };
        let fields = [
            ("token", refresh_token),
            ("token_type_hint", "refresh_token"),
            ("client_id", client_id),
        ];
        for wait in REVOKE_WAITS {
            tokio::time::sleep(wait).await;
            match send(self.post(url, &fields)).await {
                Ok((status, _)) if !status.is_server_error() => return status.is_success(),
                _ => {}
            }
        }
        false
    }

    fn post(&self, url: &Url, fields: &[(&str, &str)]) -> RequestBuilder {
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let post = self.client.post(url.clone());
        post.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)
    }
}

async fn send(request: RequestBuilder) -> Result<(StatusCode, Value)> {
    let unreachable = |error| SignInError::Unreachable(porthole_llm::root_cause(&error));
    let response = request.timeout(TIME_LIMIT).send().await.map_err(unreachable)?;
    let status = response.status();
    let body = response.bytes().await.map_err(unreachable)?;
    Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
}

async fn public_json<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let (status, body) = send(request).await?;
    if !status.is_success() {
        return Err(SignInError::Unreachable(format!("HTTP {}", status.as_u16())));
    }
    serde_json::from_value(body).map_err(|_| SignInError::Garbled("not the JSON that it should be"))
}
