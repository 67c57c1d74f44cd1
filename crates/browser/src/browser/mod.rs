//! The handle that everything else hangs on.

mod process;
mod settle;
mod tabs;

use std::collections::HashSet;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use porthole_protocol::{BrowserContext, BrowserUpdate, SourcePlace, StackFrame, Viewport};
use porthole_text::Mask;
use porthole_tool::{DenyRules, Pictures};
use porthole_workspace::{BrowserProxy, NetworkPolicy, Workspace};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, broadcast, watch};

use crate::page::Page;
use crate::pick::Picker;
use crate::screencast::Screencast;
use crate::state::{Secrets, State, Store};
use crate::storage::StorageCopier;
use crate::traffic::Sockets;
use crate::{BrowserError, Result};
use process::Process;

pub struct Options {
    /// Keeps cookies and storage between runs.
    pub profile: PathBuf,
    pub downloads: PathBuf,
    pub executable: Option<PathBuf>,
    pub pictures: Arc<dyn Pictures>,
}

/// One context of the one Chromium: the profile that the person and the agent share, or a card's
/// own. Chromium ends with the last clone of any of them.
#[derive(Clone)]
pub struct Browser {
    pub(crate) host: Arc<Host>,
    context: Arc<Context>,
}

/// For background tasks, which must not keep Chromium alive.
pub(crate) struct WeakBrowser(Weak<Host>, Weak<Context>);

pub(crate) struct Host {
    pub options: Options,
    pub picker: Picker,
    pub secrets: Arc<Secrets>,
    pub storage: StorageCopier,
    pub cards: watch::Sender<Cards>,
    shared: Arc<Context>,
    process: Mutex<Process>,
}

#[derive(Default)]
pub(crate) struct Cards {
    contexts: Vec<Arc<Context>>,
    /// The one in the panel, in place of the shared one.
    shown: Option<String>,
}

/// A set of tabs with cookies and storage of their own.
pub struct Context {
    card: Option<BrowserContext>,
    /// It is a replay's: the panel does not list it, and it gets no cookies.
    is_scratch: bool,
    /// Holds its WebSockets, and may lead its localhost to a workspace's own.
    proxy: OnceLock<BrowserProxy>,
    /// The origins whose local storage it has got from the shared context.
    pub(crate) inherited: Mutex<HashSet<String>>,
    pub(crate) store: Arc<Store>,
    pub(crate) screencast: Screencast,
    /// Updates that are no part of the state, and that a slow subscriber may miss.
    pub(crate) passing: broadcast::Sender<BrowserUpdate>,
    /// Held for each action of the agent, since sessions share a context.
    pub(crate) agent_turn: Mutex<()>,
}

impl Context {
    fn new(card: Option<BrowserContext>, secrets: &Arc<Secrets>) -> Self {
        Self {
            card,
            is_scratch: false,
            proxy: OnceLock::new(),
            inherited: Mutex::default(),
            store: Arc::new(Store::new(secrets.clone())),
            screencast: Screencast::default(),
            passing: broadcast::Sender::new(64),
            agent_turn: Mutex::default(),
        }
    }

    /// Whether it starts with the shared context's cookies and local storage.
    pub(crate) fn inherits(&self) -> bool {
        self.card.is_some() && !self.is_scratch
    }

    pub(crate) fn id(&self) -> Option<&str> {
        self.card.as_ref().map(|card| card.id.as_str())
    }
}

impl Cards {
    pub fn for_panel(&self) -> BrowserUpdate {
        let listed = self.contexts.iter().filter(|context| !context.is_scratch);
        let contexts = listed.filter_map(|context| context.card.clone()).collect();
        BrowserUpdate::Contexts { contexts, shown: self.shown.clone() }
    }

    fn find(&self, id: Option<&str>) -> Option<&Arc<Context>> {
        self.contexts.iter().find(|context| context.id() == id)
    }
}

impl Deref for Browser {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl WeakBrowser {
    pub fn upgrade(&self) -> Option<Browser> {
        Some(Browser { host: self.0.upgrade()?, context: self.1.upgrade()? })
    }
}

impl Browser {
    /// The shared context. It starts nothing.
    pub fn new(options: Options) -> Self {
        let secrets = Arc::default();
        let context = Arc::new(Context::new(None, &secrets));
        let host = Host {
            picker: Picker::new(options.pictures.clone()),
            options,
            secrets,
            storage: StorageCopier::default(),
            cards: watch::Sender::default(),
            shared: context.clone(),
            process: Mutex::default(),
        };
        Self { host: Arc::new(host), context }
    }

    /// A card's own context, the same one for an id until it is closed. On its first use it gets
    /// a copy of the shared context's cookies and local storage, and nothing flows back.
    pub fn context(&self, id: &str, title: &str) -> Self {
        let card = BrowserContext { id: id.into(), title: title.into() };
        let mut context = Arc::new(Context::new(Some(card), &self.host.secrets));
        self.host.cards.send_if_modified(|cards| {
            let known = cards.find(Some(id)).cloned();
            match &known {
                Some(known) => context = known.clone(),
                None => cards.contexts.push(context.clone()),
            }
            known.is_none()
        });
        self.with(&context)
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
    pub fn follow(&self, rules: DenyRules, secrets: &Mask) {
        self.store.update(|state| state.deny_rules = Some(rules));
        self.host.secrets.learn(secrets);
    }

    /// Hides passwords and secrets in every text of something that came from a page.
    pub fn hide_secrets<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<T> {
        Ok(self.host.secrets.hide_in(value)?)
    }

    fn proxy(&self) -> Result<&BrowserProxy> {
        if let Some(proxy) = self.proxy.get() {
            return Ok(proxy);
        }
        let started = BrowserProxy::start(Arc::new(Sockets(self.downgrade())));
        let started = started.map_err(BrowserError::Proxy)?;
        Ok(self.proxy.get_or_init(|| started))
    }

    /// A context like a card's, for one replay.
    pub(crate) fn scratch(&self) -> Self {
        let card = BrowserContext { id: "replay".into(), title: String::new() };
        let context =
            Arc::new(Context { is_scratch: true, ..Context::new(Some(card), &self.host.secrets) });
        self.host.cards.send_if_modified(|cards| {
            cards.contexts.push(context.clone());
            false
        });
        self.with(&context)
    }

    /// Puts a card's context in the panel. With no id, or an unknown one, it is the shared one.
    pub fn show(&self, id: Option<&str>) {
        let before = self.shown();
        let changed = self.host.cards.send_if_modified(|cards| {
            cards.shown = cards.find(id).and(id).map(str::to_owned);
            cards.shown.as_deref() != before.id()
        });
        if changed {
            // The panel has fitted the one before, and says nothing until its own size changes.
            let (fitted, now) = (before.store.read(|state| state.viewport), self.shown());
            if now.store.read(|state| state.viewport == Viewport::default()) {
                now.set_viewport(fitted);
            }
            // Its agent must not wait for a person who has gone elsewhere.
            before.store.update(|state| state.takeover.take_if(|it| it.reason.is_none()));
        }
    }

    pub fn show_in_panel(&self) {
        self.show(self.id());
    }

    /// The context that the panel's calls on this handle go to. A card's handle means itself.
    pub(crate) fn in_panel(&self) -> Self {
        if self.card.is_some() { self.clone() } else { self.shown() }
    }

    pub(crate) fn shared(&self) -> Self {
        self.with(&self.host.shared)
    }

    /// The shared one first.
    pub(crate) fn contexts(&self) -> Vec<Self> {
        let cards = self.host.cards.borrow();
        [&self.host.shared].into_iter().chain(&cards.contexts).map(|it| self.with(it)).collect()
    }

    pub(crate) fn context_where(&self, holds: impl Fn(&State) -> bool) -> Option<Self> {
        self.contexts().into_iter().find(|context| context.store.read(&holds))
    }

    pub(crate) fn downgrade(&self) -> WeakBrowser {
        WeakBrowser(Arc::downgrade(&self.host), Arc::downgrade(&self.context))
    }

    pub(crate) fn emit(&self, update: BrowserUpdate) {
        // Nobody may be watching.
        let _ = self.passing.send(update);
    }

    pub(crate) async fn source_of(&self, page: &Page, stack: &[StackFrame]) -> Option<SourcePlace> {
        let project = self.store.read(|state| state.project.as_ref()?.upgrade())?;
        self.host.picker.source_of(page, Some(&project), stack).await
    }

    fn shown(&self) -> Self {
        let cards = self.host.cards.borrow();
        self.with(cards.find(cards.shown.as_deref()).unwrap_or(&self.host.shared))
    }

    fn with(&self, context: &Arc<Context>) -> Self {
        Self { host: self.host.clone(), context: context.clone() }
    }

    /// Whether events reach it, which ends for a card's when it is closed.
    fn is_known(&self) -> bool {
        self.contexts().iter().any(|other| Arc::ptr_eq(&other.context, &self.context))
    }

    fn forget(&self) {
        self.host.cards.send_modify(|cards| {
            cards.contexts.retain(|other| !Arc::ptr_eq(other, &self.context));
            cards.shown.take_if(|shown| Some(shown.as_str()) == self.id());
        });
    }
}
