//! A set of tabs with cookies and storage of their own.

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::{Arc, OnceLock, Weak};

use porthole_protocol::{BrowserContextInfo, BrowserUpdate};
use porthole_text::Mask;
use porthole_tool::DenyRules;
use porthole_workspace::{BrowserProxy, NetworkPolicy, Workspace};
use tokio::sync::{Mutex, broadcast};

use super::{Browser, WeakBrowser};
use crate::design::Previews;
use crate::interception::WebSocketGuard;
use crate::screencast::Screencast;
use crate::state::{SecretFilter, Store};
use crate::{BrowserError, Result};

/// A handle on the shared context, a card's or a replay's.
#[derive(Clone)]
pub struct BrowserContext {
    pub(crate) browser: Browser,
    inner: Arc<ContextInner>,
}

/// A handle for background tasks, which must not keep Chromium alive.
pub(crate) struct WeakContext(WeakBrowser, Weak<ContextInner>);

pub(super) enum ContextKind {
    Shared,
    /// A card's context starts with the shared one's cookies and local storage.
    Card(BrowserContextInfo),
    /// A replay's context starts empty, and the panel does not list it.
    Replay,
}

pub struct ContextInner {
    kind: ContextKind,
    /// The proxy checks WebSockets, and may route localhost to a workspace's own.
    proxy: OnceLock<BrowserProxy>,
    /// The origins whose local storage was copied from the shared context.
    pub(crate) inherited: Mutex<HashSet<String>>,
    pub(crate) store: Arc<Store>,
    pub(crate) screencast: Screencast,
    /// Updates that are no part of the state, and that a slow subscriber may miss.
    pub(crate) transient_updates: broadcast::Sender<BrowserUpdate>,
    /// This lock is held for each action of the agent, since sessions share a context.
    pub(crate) agent_lock: Mutex<()>,
    pub(crate) previews: Previews,
}

impl ContextInner {
    pub(super) fn new(kind: ContextKind, secrets: &Arc<SecretFilter>) -> Self {
        Self {
            kind,
            proxy: OnceLock::new(),
            inherited: Mutex::default(),
            store: Arc::new(Store::new(secrets.clone())),
            screencast: Screencast::default(),
            transient_updates: broadcast::Sender::new(64),
            agent_lock: Mutex::default(),
            previews: Previews::default(),
        }
    }

    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.kind, ContextKind::Shared)
    }

    /// Whether this context starts with the shared one's cookies and local storage.
    pub(crate) fn inherits(&self) -> bool {
        matches!(self.kind, ContextKind::Card(_))
    }

    /// Only a card's context has an id.
    pub(crate) fn id(&self) -> Option<&str> {
        self.info().map(|info| info.id.as_str())
    }

    pub(super) fn info(&self) -> Option<&BrowserContextInfo> {
        match &self.kind {
            ContextKind::Card(info) => Some(info),
            ContextKind::Shared | ContextKind::Replay => None,
        }
    }
}

impl Deref for BrowserContext {
    type Target = ContextInner;

    fn deref(&self) -> &ContextInner {
        &self.inner
    }
}

impl WeakContext {
    pub fn upgrade(&self) -> Option<BrowserContext> {
        Some(BrowserContext { browser: self.0.upgrade()?, inner: self.1.upgrade()? })
    }
}

impl BrowserContext {
    pub(super) fn new(browser: &Browser, inner: &Arc<ContextInner>) -> Self {
        Self { browser: browser.clone(), inner: inner.clone() }
    }

    /// Makes a workspace's loopback this context's localhost. Call it before the context's first
    /// use, and again when the workspace is replaced.
    pub fn route_to(
        &self,
        workspace: &Arc<dyn Workspace>,
        policy: Arc<dyn NetworkPolicy>,
    ) -> Result<()> {
        self.proxy()?.lead_to(workspace, policy);
        Ok(())
    }

    /// Holds this context's pages to a project's deny rules, and hides the secrets of its files.
    pub fn apply_rules(&self, rules: DenyRules, secrets: &Mask) {
        self.store.update(|state| state.deny_rules = Some(rules));
        self.browser.secrets.learn(secrets);
    }

    pub fn show_in_panel(&self) {
        self.browser.show(self.id());
    }

    pub(crate) fn downgrade(&self) -> WeakContext {
        WeakContext(self.browser.downgrade(), Arc::downgrade(&self.inner))
    }

    pub(crate) fn emit(&self, update: BrowserUpdate) {
        // Nobody may be watching.
        let _ = self.transient_updates.send(update);
    }

    pub(super) fn proxy(&self) -> Result<&BrowserProxy> {
        if let Some(proxy) = self.proxy.get() {
            return Ok(proxy);
        }
        let started = BrowserProxy::start(Arc::new(WebSocketGuard(self.downgrade())));
        let started = started.map_err(BrowserError::Proxy)?;
        Ok(self.proxy.get_or_init(|| started))
    }

    /// Whether events reach this context. They stop when a card's or a replay's is closed.
    pub(super) fn is_registered(&self) -> bool {
        self.browser.contexts().iter().any(|other| Arc::ptr_eq(&other.inner, &self.inner))
    }

    pub(super) fn unregister(&self) {
        self.browser.context_list.send_modify(|list| {
            list.contexts.retain(|other| !Arc::ptr_eq(other, &self.inner));
            list.shown.take_if(|shown| Some(shown.as_str()) == self.id());
        });
    }
}
