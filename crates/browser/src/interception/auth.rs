//! HTTP authentication.
//!
//! A challenge is never left waiting. It gets the login that is known for its origin, or else the
//! tab shows the server's refusal, and the panel asks for a login and reloads.

use std::collections::{HashMap, VecDeque};

use porthole_cdp::Session;
use porthole_cdp::domains::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse as Answer, ContinueWithAuthParams,
    RequestId,
};
use porthole_protocol::HttpLogin;
use serde::Deserialize;
use url::Url;

use crate::page::Navigation;
use crate::state::State;
use crate::{BrowserContext, BrowserError, Result, address};

const MAX_ANSWERED: usize = 200;

/// The logins that were given in a context. They are kept in memory only.
#[derive(Default)]
pub(crate) struct Logins {
    by_origin: HashMap<String, HttpLogin>,
    /// A request that is challenged again has had its login refused.
    answered: VecDeque<RequestId>,
}

/// A server's demand for a login, which a tab could not meet.
#[derive(Clone)]
pub(crate) struct Challenge {
    pub origin: String,
    pub was_refused: bool,
    /// The tab's own document was refused, and not something that it loads.
    pub is_for_page: bool,
    /// The server's refusal has yet to replace the present document.
    pub is_ahead: bool,
    pub is_dismissed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct AuthRequired {
    request_id: RequestId,
    frame_id: String,
    resource_type: String,
    auth_challenge: AuthChallenge,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AuthChallenge {
    source: String,
    origin: String,
}

impl Challenge {
    pub fn describe(&self) -> String {
        let what = if self.was_refused { "refused the" } else { "asks for a" };
        format!("{} {what} user name and password (HTTP 401).", self.origin)
    }
}

pub(crate) fn on_auth_required(context: &BrowserContext, root: &Session, event: AuthRequired) {
    let origin = address::origin(&event.auth_challenge.origin);
    // The user signs in once for all cards and replays.
    let shared = context.browser.shared_context();
    let inherited = shared.store.read(|state| state.logins.by_origin.get(&origin).cloned());
    let response = context.store.update(|state| answer(state, &event, origin, inherited));
    root.send(ContinueWithAuthParams::new(event.request_id, response));
}

fn answer(
    state: &mut State,
    event: &AuthRequired,
    origin: String,
    inherited: Option<HttpLogin>,
) -> AuthChallengeResponse {
    if event.auth_challenge.source == "Proxy" {
        return AuthChallengeResponse::new(Answer::Default);
    }
    let Logins { by_origin, answered } = &mut state.logins;
    let was_refused = answered.contains(&event.request_id);
    if was_refused {
        by_origin.remove(&origin);
    } else if let Some(login) = by_origin.get(&origin).cloned().or(inherited) {
        answered.truncate(MAX_ANSWERED);
        answered.push_front(event.request_id.clone());
        return AuthChallengeResponse {
            response: Answer::ProvideCredentials,
            username: Some(login.username),
            password: Some(login.password),
        };
    }
    // A real window has a dialog of its own.
    if state.real_window {
        return AuthChallengeResponse::new(Answer::Default);
    }
    if let Some(tab) = state.tabs.iter_mut().find(|tab| tab.frames.contains(&event.frame_id)) {
        let is_for_page = event.resource_type == "Document" && tab.id.as_str() == event.frame_id;
        // A page that polls must not bring back a dialog that was dismissed.
        if is_for_page || tab.challenge.is_none() {
            tab.challenge = Some(Challenge {
                origin,
                was_refused,
                is_for_page,
                is_ahead: is_for_page,
                is_dismissed: false,
            });
        }
    }
    AuthChallengeResponse::new(Answer::CancelAuth)
}

impl State {
    /// Moves the login of an address such as `http://ann:secret@localhost` to the known ones.
    /// Left there, it would be recorded and shown, and break the page's relative `fetch` calls.
    pub(crate) fn take_login(&mut self, url: &Url, is_users: bool) -> Url {
        let mut bare = url.clone();
        let has_login = !url.username().is_empty() || url.password().is_some();
        if !has_login || bare.set_username("").and(bare.set_password(None)).is_err() {
            return bare;
        }
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
        let login = HttpLogin {
            username: decode(url.username()),
            password: decode(url.password().unwrap_or_default()),
        };
        self.keep_login(address::origin(url.as_str()), login, is_users);
        bare
    }

    fn keep_login(&mut self, origin: String, login: HttpLogin, is_users: bool) {
        if is_users {
            self.secrets.remember(&login.password, login.password == login.username);
        } else {
            self.secrets.note_agents_password(login.password.clone());
        }
        self.logins.by_origin.insert(origin, login);
    }
}

impl BrowserContext {
    /// Answers the challenge of the tab in front with the user's login, or dismisses it.
    pub(crate) async fn answer_sign_in(&self, login: Option<HttpLogin>) -> Result<()> {
        let origin = self.active_page()?.take(|tab, _| {
            let challenge = tab.challenge.as_mut()?;
            challenge.is_dismissed = true;
            Some(challenge.origin.clone())
        });
        let Some(login) = login else { return Ok(()) };
        let origin = origin.ok_or_else(|| {
            BrowserError::invalid("The page no longer asks for a sign-in. Reload it.")
        })?;
        self.store.update(|state| state.keep_login(origin, login, true));
        self.go(Navigation::Reload, None).await
    }
}
