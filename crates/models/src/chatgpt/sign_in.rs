//! One attempt to sign in: OAuth's authorization code flow with PKCE.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use parking_lot::Mutex;
use porthole_protocol::Failure;
use ring::digest;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use url::{Url, form_urlencoded};
use uuid::Uuid;

use super::account::{Account, Registration, Saved, Session, revoke};
use super::callback;
use super::error::{SignInError, plain_code};
use super::id_token::{self, Expected};
use super::issuer::{Issuer, RESOURCE};

/// The client id of a first sign-in, which is answered with one of our own.
const UNREGISTERED: &str = "dynamic_agent_client";
const PLAN_SCOPE: &str = "chatgpt.tokens.use.direct";
const OTHER_SCOPES: &str = "openid profile email offline_access resource.invoke";
const MAX_MINUTES: u64 = 10;

type Result<T> = std::result::Result<T, SignInError>;
type Query = HashMap<String, String>;
/// False means that the attempt was cancelled.
type Outcome = std::result::Result<bool, Failure>;

pub(super) struct Attempt {
    state: String,
    came_back: Mutex<Option<oneshot::Sender<Query>>>,
    cancel: CancellationToken,
    outcome: watch::Receiver<Option<Outcome>>,
}

/// What the attempt keeps between the browser's leaving and its coming back.
struct Exchange {
    account: Account,
    issuer: Issuer,
    api_origin: String,
    earlier: Option<Registration>,
    redirect_uri: String,
    verifier: String,
    nonce: String,
}

impl Attempt {
    /// Also gives the URL for the user's browser.
    pub async fn start(
        account: Account,
        issuer: &str,
        api_origin: String,
        other_account: bool,
    ) -> Result<(Arc<Self>, String)> {
        let issuer = Issuer::discover(issuer).await?;
        let name_host = |mut saved: Saved| async move {
            let host_id = saved.host_id.get_or_insert_with(|| Uuid::new_v4().urn().to_string());
            let known = (host_id.clone(), saved.registration.clone());
            (saved, known)
        };
        let (host_id, earlier) = account.update(name_host).await?;
        let earlier = earlier.filter(|earlier| earlier.issuer == issuer.name && !other_account);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(SignInError::NoPort)?;
        let address = listener.local_addr().map_err(SignInError::NoPort)?;
        let redirect_uri = format!("http://{address}{}", callback::PATH);
        let (state, verifier, nonce) = (random(), random(), random());
        let exchange =
            Exchange { account, issuer, api_origin, earlier, redirect_uri, verifier, nonce };
        let url = exchange.authorization_url(&host_id, &state).into();

        let ((sender, query), (report, outcome)) = (oneshot::channel(), watch::channel(None));
        let (came_back, cancel) = (Mutex::new(Some(sender)), CancellationToken::new());
        let attempt = Arc::new(Self { state, came_back, cancel: cancel.clone(), outcome });
        tokio::spawn(callback::serve(listener, Arc::clone(&attempt)));
        tokio::spawn(async move {
            let outcome = exchange.run(query, &cancel).await;
            report.send_replace(Some(outcome.map_err(Failure::from)));
        });
        Ok((attempt, url))
    }

    /// Takes the query that the browser came back with. Gives false if it is not this attempt's.
    pub fn accept(&self, query: &str) -> bool {
        let query: Query = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        let state = query.get("state").map_or(&[][..], String::as_bytes);
        let is_ours = bool::from(state.ct_eq(self.state.as_bytes()));
        if let Some(sender) = self.came_back.lock().take_if(|_| is_ours) {
            _ = sender.send(query);
        }
        is_ours
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    pub async fn outcome(&self) -> Outcome {
        let mut outcome = self.outcome.clone();
        let ended = outcome.wait_for(Option::is_some).await;
        ended.ok().and_then(|outcome| outcome.clone()).unwrap_or(Ok(false))
    }
}

impl Exchange {
    /// It has no `id_token_hint`: the URL is printed, and handed to another program.
    fn authorization_url(&self, host_id: &str, state: &str) -> Url {
        let challenge = digest::digest(&digest::SHA256, self.verifier.as_bytes());
        let earlier = self.earlier.as_ref();
        let mut url = self.issuer.authorization.clone();
        url.query_pairs_mut()
            .append_pair("client_id", earlier.map_or(UNREGISTERED, |it| &it.client_id))
            .append_pair("ext_agent_host_id", host_id)
            .append_pair("response_type", "code")
            .append_pair("redirect_uri", &self.redirect_uri)
            .append_pair("scope", &format!("{OTHER_SCOPES} {PLAN_SCOPE}"))
            .append_pair("resource", RESOURCE)
            .append_pair("state", state)
            .append_pair("nonce", &self.nonce)
            .append_pair("code_challenge_method", "S256")
            .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(challenge))
            .extend_pairs(earlier.is_none().then_some(("agent_name_hint", "Porthole")))
            .extend_pairs(earlier.and_then(|it| Some(("login_hint", it.email.as_ref()?))))
            .extend_pairs(earlier.filter(|it| it.needs_consent).map(|_| ("prompt", "consent")));
        url
    }

    async fn run(
        self,
        query: oneshot::Receiver<Query>,
        cancel: &CancellationToken,
    ) -> Result<bool> {
        let waiting = tokio::time::timeout(Duration::from_secs(MAX_MINUTES * 60), query);
        let query = match cancel.run_until_cancelled(waiting).await {
            Some(Ok(Ok(query))) => query,
            Some(Err(_)) => return Err(SignInError::TimedOut(MAX_MINUTES)),
            _ => return Ok(false),
        };
        let (mut registration, code) = self.registration(&query)?;
        match cancel.run_until_cancelled(self.redeem(code, &mut registration)).await {
            Some(Ok(session)) => self.keep(registration, session).await.map(|()| true),
            failed => {
                self.keep_registration(registration).await?;
                failed.transpose().map(|_| false)
            }
        }
    }

    fn registration<'a>(&self, query: &'a Query) -> Result<(Registration, &'a str)> {
        match query.get("error").map(String::as_str) {
            Some("access_denied") => return Err(SignInError::Declined),
            Some(code) => return Err(SignInError::Refused(plain_code(code))),
            None => {}
        }
        let code = query.get("code").ok_or(SignInError::Garbled("no code"))?;
        let issued = query.get("client_id").filter(|id| *id != UNREGISTERED);
        let registration = match (&self.earlier, issued) {
            (Some(earlier), issued) if issued.is_none_or(|id| *id == earlier.client_id) => {
                earlier.clone()
            }
            (None, Some(issued)) => Registration {
                issuer: self.issuer.name.clone(),
                client_id: issued.clone(),
                subject: None,
                email: None,
                needs_consent: false,
            },
            _ => return Err(SignInError::Garbled("the client id is missing, or another's")),
        };
        Ok((registration, code))
    }

    /// Notes in the registration whose it is, and whether they shared their plan.
    async fn redeem(&self, code: &str, registration: &mut Registration) -> Result<Session> {
        let client_id = registration.client_id.clone();
        let fields = [
            ("grant_type", "authorization_code"),
            ("client_id", &client_id),
            ("code", code),
            ("code_verifier", &self.verifier),
            ("redirect_uri", &self.redirect_uri),
        ];
        let granted = self.issuer.grant(&fields).await?;
        let id_token = granted.id_token.as_deref().ok_or(SignInError::Garbled("no ID token"))?;
        let keys = self.issuer.keys().await?;
        let expected =
            Expected { issuer: &self.issuer.name, client_id: &client_id, nonce: &self.nonce };
        let identity = id_token::verify(id_token, &keys, &expected)?;
        if registration.subject.as_ref().is_some_and(|subject| *subject != identity.subject) {
            return Err(SignInError::OtherAccount);
        }
        (registration.subject, registration.email) = (Some(identity.subject), identity.email);
        let scope = granted.scope.as_deref().unwrap_or_default();
        registration.needs_consent = !scope.split_whitespace().any(|scope| scope == PLAN_SCOPE);
        if registration.needs_consent {
            return Err(SignInError::NoPlanUsage);
        }
        Session::new(granted, self.api_origin.clone())
    }

    async fn keep(&self, registration: Registration, session: Session) -> Result<()> {
        let client_id = registration.client_id.clone();
        let replace = |mut saved: Saved| async move {
            let replaced =
                saved.registration.replace(registration).zip(saved.session.replace(session));
            (saved, replaced)
        };
        let replaced = self.account.update(replace).await?;
        // Revoking a token of the same client might end the new sign-in too.
        if let Some((registration, session)) = replaced.filter(|(it, _)| it.client_id != client_id)
        {
            revoke(&registration, &session).await;
        }
        Ok(())
    }

    /// A failed attempt keeps its client, so that the next does not register another. A sign-in
    /// that works stays as it is.
    async fn keep_registration(&self, registration: Registration) -> Result<()> {
        let keep = |mut saved: Saved| async move {
            if saved.session.is_none() {
                saved.registration = Some(registration);
            }
            (saved, ())
        };
        self.account.update(keep).await
    }
}

/// 244 random bits, in letters that PKCE allows.
fn random() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}
