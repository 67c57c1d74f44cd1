//! The saved sign-in, and its renewal.
//!
//! A refresh token works once, and a second use ends the sign-in. So every change happens under a
//! lock that all processes share, and runs to its end even if its caller is stopped. The tokens are
//! in a private file, as OpenAI asks: a keyring that is locked or slow would lose a renewal.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use porthole_llm::{Problem, TokenSource, Tokens};
use porthole_protocol::KeySource;
use porthole_workspace::blocking;
use serde::{Deserialize, Serialize};

use super::error::SignInError;
use super::issuer::{Granted, Issuer};
use crate::json_file;

/// OpenAI allows a renewal from about six minutes before the end.
const RENEW_BEFORE_SECONDS: i64 = 300;
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(15);
const SIGN_IN_AGAIN: &str =
    "Sign in again from the settings, or with `porthole auth login chatgpt`.";
const ENDED_FOR_GOOD: &[&str] = &[
    "invalid_grant",
    "invalid_refresh_token",
    "refresh_token_expired",
    "refresh_token_invalidated",
    "refresh_token_reused",
    "token_expired",
];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Saved {
    /// Names this installation to OpenAI. It outlasts a sign-out, as the registration does.
    pub host_id: Option<String>,
    pub registration: Option<Registration>,
    pub session: Option<Session>,
}

/// The client that OpenAI issued for one account and workspace.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Registration {
    pub issuer: String,
    pub client_id: String,
    pub subject: Option<String>,
    pub email: Option<String>,
    /// The user withheld their plan, and has to be asked again.
    pub needs_consent: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Session {
    /// The only server that gets the access token.
    pub api_origin: String,
    access_token: String,
    pub refresh_token: String,
    expires_at: i64,
}

impl Session {
    pub fn new(granted: Granted, api_origin: String) -> Result<Self, SignInError> {
        let (Some(access_token), Some(refresh_token), Some(life)) =
            (granted.access_token, granted.refresh_token, granted.expires_in)
        else {
            return Err(SignInError::Garbled("a token is missing"));
        };
        let expires_at = jiff::Timestamp::now().as_second().saturating_add(life as i64);
        Ok(Self { api_origin, access_token, refresh_token, expires_at })
    }

    fn token_for(&self, seconds: i64, refused: Option<&str>) -> Option<String> {
        let lasts = self.expires_at > jiff::Timestamp::now().as_second() + seconds;
        (lasts && refused != Some(self.access_token.as_str())).then(|| self.access_token.clone())
    }
}

#[derive(Clone)]
pub(crate) struct Account {
    file: PathBuf,
    writing: Arc<tokio::sync::Mutex<()>>,
}

impl Account {
    pub fn new(keys_folder: &Path) -> Self {
        Self { file: keys_folder.join("chatgpt.json"), writing: Arc::default() }
    }

    /// There are tokens only for the server that the user signed in for.
    pub async fn tokens(&self, api_origin: String) -> Option<(Tokens, KeySource)> {
        let saved = self.read().await;
        saved.session.filter(|session| session.api_origin == api_origin)?;
        let source = KeySource::Account { email: saved.registration?.email };
        Some((Tokens::new(PlanTokens { account: self.clone(), api_origin }), source))
    }

    pub(super) async fn read(&self) -> Saved {
        let file = self.file.clone();
        blocking(move || json_file::read(&file)).await.unwrap_or_default()
    }

    /// Gives `change` what is saved now, and saves what it gives back.
    pub(super) async fn update<T, F>(
        &self,
        change: impl FnOnce(Saved) -> F + Send + 'static,
    ) -> Result<T, SignInError>
    where
        T: Send + 'static,
        F: Future<Output = (Saved, T)> + Send + 'static,
    {
        let (account, turn) = (self.clone(), Arc::clone(&self.writing).lock_owned().await);
        let updating = tokio::spawn(async move {
            let lock_file = account.file.with_extension("lock");
            let lock = move || File::create(lock_file).and_then(|file| file.lock().map(|()| file));
            let _locks = (turn, blocking(lock).await?);
            let before = account.read().await;
            let (after, outcome) = change(before.clone()).await;
            if after != before {
                blocking(move || json_file::write(&account.file, &after)?.sync_all()).await?;
            }
            Ok(outcome)
        });
        updating.await.map_err(std::io::Error::other)?
    }

    /// Waits for a renewal that is under way, whose new token would otherwise be lost.
    pub(super) async fn finish_writing(&self) {
        _ = tokio::time::timeout(SHUTDOWN_PATIENCE, self.writing.lock()).await;
    }

    pub(super) async fn sign_out(&self) -> Result<(), SignInError> {
        let forget = |mut saved: Saved| async move {
            let ended = saved.registration.clone().zip(saved.session.take());
            (saved, ended)
        };
        match self.update(forget).await? {
            Some((registration, session)) if !revoke(&registration, &session).await => {
                Err(SignInError::NotRevoked)
            }
            _ => Ok(()),
        }
    }
}

pub(super) async fn revoke(registration: &Registration, session: &Session) -> bool {
    match Issuer::discover(&registration.issuer).await {
        Ok(issuer) => issuer.revoke(&registration.client_id, &session.refresh_token).await,
        Err(_) => false,
    }
}

struct PlanTokens {
    account: Account,
    api_origin: String,
}

#[async_trait]
impl TokenSource for PlanTokens {
    /// The file is read for each request, since another process may have renewed or signed out.
    async fn token(&self, refused: Option<&str>) -> Result<String, Problem> {
        let session =
            self.account.read().await.session.filter(|it| it.api_origin == self.api_origin);
        let session = session.ok_or_else(|| signed_out("you have signed out"))?;
        if let Some(token) = session.token_for(RENEW_BEFORE_SECONDS, refused) {
            return Ok(token);
        }
        let refused = refused.map(str::to_owned);
        let renewing = self.account.update(|mut saved| async move {
            let token = renew(&mut saved, &session, refused.as_deref()).await;
            (saved, token)
        });
        renewing.await.map_err(|error| signed_out(&error.to_string()))?
    }

    fn remedy(&self) -> &'static str {
        SIGN_IN_AGAIN
    }
}

async fn renew(
    saved: &mut Saved,
    stale: &Session,
    refused: Option<&str>,
) -> Result<String, Problem> {
    let current = saved.session.as_ref().filter(|it| it.api_origin == stale.api_origin);
    let Some((registration, current)) = saved.registration.as_ref().zip(current) else {
        return Err(signed_out("you have signed out"));
    };
    // Another process or turn had its turn first.
    if let Some(token) = current.token_for(0, refused).filter(|_| current != stale) {
        return Ok(token);
    }
    let fields = [
        ("grant_type", "refresh_token"),
        ("client_id", &registration.client_id),
        ("refresh_token", &current.refresh_token),
    ];
    let asking = async {
        let granted = Issuer::discover(&registration.issuer).await?.grant(&fields).await?;
        Session::new(granted, current.api_origin.clone())
    };
    match asking.await {
        Ok(session) => Ok(saved.session.insert(session).access_token.clone()),
        Err(SignInError::Refused(code)) => {
            saved.session.take_if(|_| ENDED_FOR_GOOD.contains(&code.as_str()));
            Err(signed_out(&code))
        }
        Err(error) => current.token_for(0, refused).ok_or_else(|| {
            let cause = match error {
                SignInError::Unreachable(cause) => cause,
                _ => "its answer cannot be used".to_owned(),
            };
            Problem::Failed { said: format!("the sign-in was not renewed: {cause}"), wait: None }
        }),
    }
}

fn signed_out(said: &str) -> Problem {
    Problem::SignIn { said: said.to_owned(), remedy: SIGN_IN_AGAIN }
}
