//! The one Chromium, and its contexts.

mod context;
mod process;
mod settle;
mod tabs;

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

pub use context::BrowserContext;
pub(crate) use context::WeakContext;
use context::{ContextInner, ContextKind};
use porthole_pick::Picker;
use porthole_protocol::{BrowserContextInfo, BrowserUpdate, Viewport};
use porthole_tool::Pictures;
use process::Process;
use tokio::sync::{Mutex, watch};

use crate::state::{SecretFilter, State};
use crate::storage::StorageCopier;

pub struct Options {
    /// The folder that keeps cookies and storage between runs.
    pub profile: PathBuf,
    pub downloads: PathBuf,
    pub executable: Option<PathBuf>,
    pub pictures: Arc<dyn Pictures>,
}

/// Chromium starts on first use, and ends with the last clone of this or of any of its contexts.
#[derive(Clone)]
pub struct Browser(Arc<BrowserInner>);

/// A handle for background tasks, which must not keep Chromium alive.
pub(crate) struct WeakBrowser(Weak<BrowserInner>);

pub struct BrowserInner {
    pub(crate) options: Options,
    pub(crate) picker: Picker,
    /// Held from before the panel gets a pick until the steps that led to it are kept.
    pub(crate) recording_pick: tokio::sync::Mutex<()>,
    pub(crate) secrets: Arc<SecretFilter>,
    pub(crate) storage: StorageCopier,
    pub(crate) context_list: watch::Sender<ContextList>,
    shared: Arc<ContextInner>,
    process: Mutex<Process>,
}

/// The contexts besides the shared one.
#[derive(Default)]
pub(crate) struct ContextList {
    contexts: Vec<Arc<ContextInner>>,
    /// The id of the context that the panel shows in place of the shared one.
    shown: Option<String>,
}

impl ContextList {
    pub fn for_panel(&self) -> BrowserUpdate {
        let contexts = self.contexts.iter().filter_map(|it| it.info().cloned()).collect();
        BrowserUpdate::Contexts { contexts, shown: self.shown.clone() }
    }

    fn find(&self, id: Option<&str>) -> Option<&Arc<ContextInner>> {
        self.contexts.iter().find(|context| id.is_some() && context.id() == id)
    }
}

impl Deref for Browser {
    type Target = BrowserInner;

    fn deref(&self) -> &BrowserInner {
        &self.0
    }
}

impl WeakBrowser {
    pub fn upgrade(&self) -> Option<Browser> {
        self.0.upgrade().map(Browser)
    }
}

impl Browser {
    pub fn new(options: Options) -> Self {
        let secrets = Arc::default();
        Self(Arc::new(BrowserInner {
            options,
            picker: Picker::default(),
            recording_pick: tokio::sync::Mutex::default(),
            shared: Arc::new(ContextInner::new(ContextKind::Shared, &secrets)),
            secrets,
            storage: StorageCopier::default(),
            context_list: watch::Sender::default(),
            process: Mutex::default(),
        }))
    }

    /// Hides the passwords that the user has typed so far. An app's server may log one.
    pub fn password_mask(&self) -> Arc<porthole_text::Mask> {
        self.secrets.password_mask()
    }

    /// The context of the persistent profile, which the user and the agent share.
    pub fn shared_context(&self) -> BrowserContext {
        BrowserContext::new(self, &self.shared)
    }

    /// A card's own context, the same one for an id until it is closed. On its first use it gets
    /// a copy of the shared context's cookies and local storage, and nothing flows back.
    pub fn context(&self, id: &str, title: &str) -> BrowserContext {
        let info = BrowserContextInfo { id: id.into(), title: title.into() };
        let mut inner = Arc::new(ContextInner::new(ContextKind::Card(info), &self.secrets));
        self.context_list.send_if_modified(|list| {
            let known = list.find(Some(id)).cloned();
            match &known {
                Some(known) => inner = known.clone(),
                None => list.contexts.push(inner.clone()),
            }
            known.is_none()
        });
        BrowserContext::new(self, &inner)
    }

    pub(crate) fn new_replay_context(&self) -> BrowserContext {
        let inner = Arc::new(ContextInner::new(ContextKind::Replay, &self.secrets));
        // The panel does not list it, so no subscriber is woken.
        self.context_list.send_if_modified(|list| {
            list.contexts.push(inner.clone());
            false
        });
        BrowserContext::new(self, &inner)
    }

    /// Puts a card's context in the panel. With no id, or an unknown one, it is the shared one.
    pub(crate) fn show(&self, id: Option<&str>) {
        let before = self.shown_context();
        let changed = self.context_list.send_if_modified(|list| {
            list.shown = list.find(id).and(id).map(str::to_owned);
            list.shown.as_deref() != before.id()
        });
        if !changed {
            return;
        }
        // The panel has sized the previous context, and says nothing until its own size changes.
        let now = self.shown_context();
        if now.store.read(|state| state.viewport == Viewport::default()) {
            now.set_viewport(before.store.read(|state| state.viewport));
        }
        // That context's agent must not wait for a user who has gone elsewhere.
        before.store.update(|state| state.takeover.take_if(|it| it.reason.is_none()));
    }

    pub(crate) fn shown_context(&self) -> BrowserContext {
        let list = self.context_list.borrow();
        BrowserContext::new(self, list.find(list.shown.as_deref()).unwrap_or(&self.shared))
    }

    /// Every context, the shared one first.
    pub(crate) fn contexts(&self) -> Vec<BrowserContext> {
        let list = self.context_list.borrow();
        let all = [&self.shared].into_iter().chain(&list.contexts);
        all.map(|inner| BrowserContext::new(self, inner)).collect()
    }

    /// The first context whose state fits, or else the shared one.
    pub(crate) fn context_where(&self, fits: impl Fn(&State) -> bool) -> BrowserContext {
        let found = self.contexts().into_iter().find(|context| context.store.read(&fits));
        found.unwrap_or_else(|| self.shared_context())
    }

    pub(crate) fn downgrade(&self) -> WeakBrowser {
        WeakBrowser(Arc::downgrade(&self.0))
    }
}
