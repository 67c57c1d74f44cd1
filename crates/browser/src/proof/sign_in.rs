//! A sign-in that proofs start from: a site's cookies and storage, and the steps that renew them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use porthole_cdp::domains::storage::{ClearCookiesParams, GetCookiesParams};
use porthole_protocol::{Proof, ProofAction};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::draft::Draft;
use super::health::Health;
use super::recording::{Entry, Recorded};
use super::requests::{host_of, is_local, path_of};
use super::variable_stem;
use crate::page::Page;
use crate::{Browser, BrowserContext, BrowserError, Result, address};

/// A replay renews the sign-in that it is given.
pub type SharedSignIn = Arc<Mutex<SignIn>>;

/// As JSON, it is also a Playwright `storageState`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SignIn {
    cookies: Vec<Cookie>,
    /// The first is the site's own.
    origins: Vec<OriginStorage>,
    pub steps: Option<Proof>,
    /// Nobody was signed in, so it only carries the site's data and cannot expire.
    is_anonymous: bool,
    /// The values of the steps' variables.
    #[serde(skip)]
    pub secrets: HashMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: String,
    path: String,
    expires: f64,
    http_only: bool,
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cookies {
    cookies: Vec<Cookie>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginStorage {
    origin: String,
    local_storage: Vec<Stored>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Stored {
    name: String,
    value: String,
}

pub(super) fn mentions_sign_in(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)\b((log|sign)[ _-]?(in|on)|o?auth|authenticate|sso|sessions?)\b";
        Regex::new(pattern).expect("valid")
    });
    WORDS.is_match(text)
}

fn is_credential(name: &str, value: &str) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)sess|token|auth|jwt|sid\b|user|login|credential").expect("valid")
    });
    // A list is the app's data whatever its name is, as with `users`.
    let is_list = value.starts_with('[');
    value.contains("eyJ") || !is_list && NAMES.is_match(name)
}

/// The words of a stored value that look like tokens. A site replaces those as they expire.
fn tokens_in(value: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w+/=.-]{16,}").expect("valid"));
    TOKEN.find_iter(value).map(|it| it.as_str()).collect()
}

impl Cookie {
    fn is_for(&self, host: &str) -> bool {
        format!(".{host}").ends_with(&format!(".{}", self.domain.trim_start_matches('.')))
    }
}

impl SignIn {
    pub fn origin(&self) -> &str {
        self.origins.first().map_or("", |it| &it.origin)
    }

    fn storage(&self) -> impl Iterator<Item = &Stored> {
        self.origins.iter().take(1).flat_map(|it| &it.local_storage)
    }

    pub(super) fn has_cookies(&self) -> bool {
        !self.cookies.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.storage().next().is_none()
    }

    pub(super) fn has_credentials(&self) -> bool {
        self.cookies.iter().any(|it| it.http_only || is_credential(&it.name, &it.value))
            || self.storage().any(|it| is_credential(&it.name, &it.value))
    }

    /// A copy of the app on this machine gets the session. Any other host has to be signed in to.
    pub fn move_to(&mut self, url: &str) {
        let (old, new) = (host_of(self.origin()), host_of(url));
        let Some(own) = self.origins.first_mut() else { return };
        own.origin = address::origin(url);
        if old == new {
            return;
        }
        if !is_local(&new) {
            own.local_storage.clear();
            return self.cookies.clear();
        }
        for cookie in self.cookies.iter_mut().filter(|cookie| cookie.is_for(&old)) {
            cookie.domain.clone_from(&new);
        }
    }
}

impl Browser {
    /// The sign-in with which the recording that was last offered began.
    pub async fn recorded_sign_in(&self, name: &str, url: &str) -> Result<SignIn> {
        let offered = self.shown_context().store.read(|state| state.proofs.offered.clone());
        match offered.filter(|draft| draft.recorded.url == url) {
            Some(draft) => self.with_steps(name, &draft).await,
            None => self.present_sign_in(name, url).await,
        }
    }

    /// The sign-in that the panel's page has now. That page has to be on the site of `url`.
    pub async fn present_sign_in(&self, name: &str, url: &str) -> Result<SignIn> {
        let (context, origin) = (self.shown_context(), address::origin(url));
        let signed_out = || {
            BrowserError::invalid(format!("Open {origin} in the browser, and sign in there first."))
        };
        let page = context.active_page().map_err(|_| signed_out())?;
        let mut draft = context.draft(&page).await?;
        if address::origin(&page.url()) != origin || draft.is_anonymous {
            return Err(signed_out());
        }
        url.clone_into(&mut draft.recorded.url);
        if let Some(start) = &mut draft.recorded.start {
            start.storage = Some(page.main().evaluate("porthole.storedEntries()").await?);
        }
        self.with_steps(name, &draft).await
    }

    async fn with_steps(&self, name: &str, draft: &Draft) -> Result<SignIn> {
        let context = self.shown_context();
        let mut sign_in = context.sign_in_at(draft).await?;
        let steps = context.store.read(|it| it.proofs.sign_ins.get(sign_in.origin()).cloned());
        if let Some(steps) = steps.filter(|_| !draft.is_anonymous) {
            let prefix = format!("PROOF_{}", variable_stem(name));
            sign_in.steps = Some(self.without_secrets(self.proof_of(&steps, &prefix))?);
        }
        Ok(sign_in)
    }
}

impl BrowserContext {
    /// Only the cookies of the site and its API are taken, and none of the user's other sign-ins.
    pub(super) async fn sign_in_at(&self, draft: &Draft) -> Result<SignIn> {
        let Recorded { url, start, .. } = &draft.recorded;
        let stored = start.as_ref().and_then(|it| it.storage.clone()).unwrap_or_default();
        let local_storage =
            stored.into_iter().map(|(name, value)| Stored { name, value }).collect();
        Ok(SignIn {
            cookies: self.cookies_of(url).await?,
            origins: vec![OriginStorage { origin: address::origin(url), local_storage }],
            is_anonymous: draft.is_anonymous,
            ..SignIn::default()
        })
    }

    async fn cookies_of(&self, url: &str) -> Result<Vec<Cookie>> {
        let Some(running) = self.store.read(|state| state.running.clone()) else {
            return Ok(Vec::new());
        };
        let tabs = self.store.read(|state| {
            let tabs = state.tabs.iter().filter(|tab| host_of(&tab.url()) == host_of(url));
            tabs.map(|tab| tab.id.clone()).collect::<Vec<_>>()
        });
        let sent = self.sent_since(0, |tab| tabs.contains(tab));
        let apis = sent.iter().filter(|it| it.is_to_api()).map(|it| host_of(&it.entry.url));
        let hosts: Vec<String> = apis.chain([host_of(url)]).collect();
        let command = GetCookiesParams { browser_context_id: running.context };
        let Cookies { mut cookies } = running.root.call(command).await?;
        cookies.retain(|cookie| hosts.iter().any(|host| cookie.is_for(host)));
        Ok(cookies)
    }

    /// Gives a replay's context the sign-in. Without its credentials, it gets only the site's data.
    pub(super) async fn restore_sign_in(&self, sign_in: &SignIn, credentials: bool) -> Result<()> {
        // Chromium opens the hidden page that writes the storage only once it has some tab.
        if self.active_page().is_err() {
            self.open_tab(None, None).await?;
        }
        let root = self.start().await?;
        let id = self.store.read(|state| state.running.as_ref()?.context.clone());
        root.execute(ClearCookiesParams { browser_context_id: id.clone() }).await?;
        for cookie in sign_in.cookies.iter().filter(|_| credentials) {
            let params = json!({ "cookies": [cookie], "browserContextId": id });
            // A cookie that is refused shows as a sign-in that has expired.
            root.execute_raw("Storage.setCookies", params).await.ok();
        }
        let kept =
            sign_in.storage().filter(|it| credentials || !is_credential(&it.name, &it.value));
        let entries: Vec<(String, String)> =
            kept.map(|it| (it.name.clone(), it.value.clone())).collect();
        self.browser.storage.replace(&root, id, sign_in.origin(), &entries).await
    }

    /// Whether the page at which `url` ended up is one for visitors.
    pub(super) async fn is_signed_out(&self, sign_in: &SignIn, url: &str) -> Result<bool> {
        let page = self.active_page()?;
        if sign_in.is_anonymous || mentions_sign_in(&place_of(url)) {
            return Ok(false);
        }
        Ok(mentions_sign_in(&place_of(&page.url())) || Health::of(&page).await?.offers_sign_in)
    }

    /// Takes over the credentials that the site has replaced, and none of the data that steps wrote.
    pub(super) async fn refresh_sign_in(&self, page: &Page, shared: &SharedSignIn) -> Result<()> {
        let origin = shared.lock().origin().to_owned();
        if address::origin(&page.url()) != origin || Health::of(page).await?.offers_sign_in {
            return Ok(());
        }
        let mut cookies = self.cookies_of(&origin).await?;
        cookies.retain(|it| it.http_only || is_credential(&it.name, &it.value));
        let mut stored: Vec<(String, String)> =
            page.main().evaluate("porthole.storedEntries()").await?;
        stored.retain(|(name, value)| is_credential(name, value));

        let mut sign_in = shared.lock();
        let is_same =
            |a: &Cookie, b: &Cookie| (&a.name, &a.domain, &a.path) == (&b.name, &b.domain, &b.path);
        sign_in.cookies.retain(|old| !cookies.iter().any(|new| is_same(old, new)));
        sign_in.cookies.append(&mut cookies);
        if let Some(OriginStorage { local_storage, .. }) = sign_in.origins.first_mut() {
            // A stored user with the same tokens differs only by what the steps did to it.
            let is_edited = |name: &str, value: &str| {
                let old = local_storage.iter().find(|old| old.name == name);
                old.is_some_and(|old| {
                    value.starts_with('{') && tokens_in(&old.value) == tokens_in(value)
                })
            };
            stored.retain(|(name, value)| !is_edited(name, value));
            local_storage.retain(|old| stored.iter().all(|(name, _)| *name != old.name));
            local_storage.extend(stored.into_iter().map(|(name, value)| Stored { name, value }));
        }
        Ok(())
    }
}

/// The path, and the fragment in which some apps keep their route.
fn place_of(url: &str) -> String {
    let route = url.split_once('#').map_or("", |(_, route)| route);
    format!("{}#{route}", path_of(url))
}

/// The steps of a recording that sign in and do nothing else, if it ends with such.
pub(super) fn steps_in(recorded: &Recorded) -> Option<Recorded> {
    static LEADS_ON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\b(continue|next|account|menu)\b").expect("valid"));
    static REGISTERS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)regist|sign[ _-]?up|create|change|update|reset|save|delete";
        Regex::new(pattern).expect("valid")
    });
    let Recorded { entries, url, .. } = recorded;
    let on_form = entries.iter().rev().take_while(|entry| entry.is_at_password).count();
    let (way, form) = entries.split_at(entries.len() - on_form);
    let mut passwords = form.iter().filter(|entry| entry.password.is_some());
    let (Some(password), None) = (passwords.next(), passwords.next()) else { return None };
    let submit = &form.last()?.step;
    let is_submitted = matches!(submit.action, ProofAction::Click | ProofAction::Press);
    let place = place_of(&password.page);
    if !is_submitted || REGISTERS.is_match(&format!("{place} {submit}")) {
        return None;
    }
    let leads_there = |Entry { step, .. }: &Entry| match step.action {
        ProofAction::Click => {
            let words = step.to_string();
            mentions_sign_in(&words) || LEADS_ON.is_match(&words)
        }
        ProofAction::Fill | ProofAction::Hover | ProofAction::Tab => true,
        _ => false,
    };
    let mut steps = recorded.clone();
    if !way.iter().all(leads_there) {
        let is_own_page = address::origin(&password.page) == address::origin(url);
        if !is_own_page || !mentions_sign_in(&place) {
            return None;
        }
        steps.url.clone_from(&password.page);
        steps.entries = form.iter().filter(|it| it.page == password.page).cloned().collect();
    }
    Some(steps)
}
