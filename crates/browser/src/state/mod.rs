//! All that is known about the browser, behind one lock that is never held across an await.

mod conditions;
mod console;
mod network;
mod secrets;
mod tab;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use conditions::Device;
pub(crate) use console::{Console, Problem};
pub(crate) use network::{MAX_URL, Network, Request, is_file_kind};
use parking_lot::Mutex;
use porthole_cdp::Session;
use porthole_cdp::domains::browser::BrowserContextId;
use porthole_cdp::domains::page::BringToFrontParams;
use porthole_protocol::{
    BrowserState, BrowserStatus, Control, Download, Emulation, TabId, Viewport,
};
use porthole_tool::{DenyRules, WeakProjectFiles};
pub(crate) use secrets::{MAX_SECRET_TEXT, PasswordInput, SecretFilter};
pub(crate) use tab::{Chooser, Phase, SavedTab, SeenSnapshot, TabState};
use tokio::sync::watch;
use tokio::time::Instant;
pub(crate) use workers::{Worker, WorkerKind};

use crate::interception::{Logins, Mock, UnloadedDocument};
use crate::proof::{Flows, ProofState};

const MAX_NOTICES: usize = 20;
/// Tabs that closed this shortly before the browser ended went down with it.
const CRASH_WINDOW: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Store {
    state: Mutex<State>,
    changed: watch::Sender<()>,
    /// Nobody waits for these, so they have a lock of their own.
    pub flows: Mutex<Flows>,
}

impl Store {
    pub fn new(secrets: Arc<SecretFilter>) -> Self {
        Self { state: Mutex::new(State { secrets, ..State::default() }), ..Self::default() }
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.state.lock())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        state.clock += 1;
        let result = change(&mut state);
        drop(state);
        self.changed.send_replace(());
        result
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub async fn until(&self, holds: impl Fn(&State) -> bool) {
        let mut changes = self.changes();
        while !self.read(&holds) {
            // The sender lives as long as `self`.
            let _ = changes.changed().await;
        }
    }

    /// Whether `holds` came true in time. The time starts afresh after the user was asked about an
    /// origin, since the page cannot go on meanwhile.
    pub async fn within(&self, time: Duration, holds: impl Fn(&State) -> bool) -> bool {
        loop {
            if tokio::time::timeout(time, self.until(&holds)).await.is_ok() {
                return true;
            }
            if self.read(|state| state.pending_checks == 0) {
                return false;
            }
            self.until(|state| state.pending_checks == 0).await;
        }
    }
}

#[derive(Default)]
pub(crate) struct State {
    /// Counts changes. Entries are stamped with it, so that a reader can ask what is new.
    pub clock: u64,
    pub status: BrowserStatus,
    pub running: Option<RunningContext>,
    pub real_window: bool,
    pub viewport: Viewport,
    /// The viewport that the panel last asked for, to which a reset goes back.
    pub panel_viewport: Viewport,
    pub emulation: Emulation,
    pub mocks: Vec<Mock>,
    pub logins: Logins,
    pub tabs: Vec<TabState>,
    pub workers: Vec<Worker>,
    pub active: Option<TabId>,
    pub just_closed: Vec<(Instant, SavedTab)>,
    pub downloads: Vec<Download>,
    /// Where the sources of console errors are looked for.
    pub project: Option<WeakProjectFiles>,

    pub proofs: ProofState,
    pub agent: AgentState,
    pub takeover: Option<Takeover>,
    /// The number of requests that wait for a permission check.
    pub pending_checks: usize,
    /// The rules of the project that last used this context. They hold for the user's pages too.
    pub deny_rules: Option<DenyRules>,
    pub unloaded_documents: Vec<UnloadedDocument>,
    /// The user's last click or key in a page.
    pub last_input: Option<Instant>,
    /// Porthole loads a page for evidence, which is not the user's going there.
    pub is_capturing: bool,
    /// The filter, which all contexts share.
    pub secrets: Arc<SecretFilter>,
    /// The pages are hidden, so that they use no processor time while nobody looks.
    pub is_minimized: bool,
    /// A window has subscribed, so there is someone to show screenshots to.
    pub has_panel: bool,
}

#[derive(Clone)]
pub(crate) struct RunningContext {
    pub root: Session,
    /// Chromium's id for a card's context.
    pub context: Option<BrowserContextId>,
    pub version: String,
    pub profile: PathBuf,
    pub temporary_profile: bool,
}

#[derive(Default)]
pub(crate) struct AgentState {
    pub doing: Option<String>,
    /// What now goes into a password field is the agent's own text.
    pub typing: bool,
    pub waiting: bool,
    /// When the `timeout` of the present action runs out.
    pub deadline: Option<Instant>,
    pub last_acted: Option<Instant>,
    pub last_ref: u64,
    /// The tab that the last result described.
    pub last_tab: Option<TabId>,
    pub notices: Vec<Notice>,
}

pub(crate) struct Takeover {
    pub reason: Option<String>,
}

/// Something that the agent's next result mentions.
#[derive(PartialEq)]
pub(crate) struct Notice {
    pub text: String,
    /// Whether the event kept the action from doing what was meant.
    pub failed: bool,
}

impl Notice {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), failed: false }
    }
}

impl State {
    pub fn tab(&self, id: &TabId) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub fn tab_mut(&mut self, id: &TabId) -> Option<&mut TabState> {
        self.tabs.iter_mut().find(|tab| tab.id == *id)
    }

    pub fn active_tab(&self) -> Option<&TabState> {
        self.tab(self.active.as_ref()?)
    }

    pub fn tab_with_frame(&self, frame: &str) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.frames.contains(frame))
    }

    pub fn tab_with_session(&self, session: &Session) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.sessions.contains(session))
    }

    /// Whether Chromium knows this context by this id. The shared one has none.
    pub fn is_context(&self, id: &str) -> bool {
        let own = self.running.as_ref().and_then(|running| running.context.as_ref());
        own.is_some_and(|own| own.inner() == id)
    }

    /// A pop-up that closes brings back the tab that opened it.
    pub fn remove_tab(&mut self, id: &TabId) -> Option<TabState> {
        let index = self.tabs.iter().position(|tab| tab.id == *id)?;
        let mut removed = self.tabs.remove(index);
        self.workers.retain(|worker| worker.tab.as_ref() != Some(id));
        self.note_unloaded(removed.evaluated.take());
        if self.active.as_ref() == Some(id) {
            let opener = removed.opener.as_ref().and_then(|opener| self.tab(opener));
            let next = opener.or(self.tabs.get(index)).or(self.tabs.last());
            self.activate(next.map(|tab| tab.id.clone()));
        }
        Some(removed)
    }

    pub fn activate(&mut self, id: Option<TabId>) {
        self.active = id;
        if let Some(tab) = self.active_tab() {
            tab.session.send(BringToFrontParams {});
            tab.fit(self.emulated());
        }
    }

    /// The size that pages are given. In a real window they have the window's.
    pub fn emulated(&self) -> Option<Viewport> {
        (!self.real_window).then_some(self.viewport)
    }

    /// Forgets the process, and gives what it takes to open its tabs again.
    pub fn take_tabs(&mut self) -> Vec<SavedTab> {
        let active = self.active.take();
        let closed = self.just_closed.drain(..).filter(|(at, _)| at.elapsed() < CRASH_WINDOW);
        let open = self.tabs.drain(..).map(|tab| tab.save(active.as_ref()));
        let saved = closed.map(|(_, tab)| tab).chain(open).collect();
        self.workers.clear();
        self.running = None;
        self.is_minimized = false;
        saved
    }

    pub fn notify(&mut self, notice: Notice) {
        let notices = &mut self.agent.notices;
        if notices.len() < MAX_NOTICES && !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn for_panel(&self) -> BrowserState {
        BrowserState {
            status: self.status.clone(),
            tabs: self.tabs.iter().map(TabState::for_panel).collect(),
            active: self.active.clone(),
            control: self.control(),
            viewport: self.viewport,
            emulation: self.emulation,
            mocks: self.mocks.iter().map(Mock::for_panel).collect(),
            prompt: self.active_tab().and_then(TabState::prompt),
            downloads: self.downloads.clone(),
            temporary_profile: self.running.as_ref().is_some_and(|it| it.temporary_profile),
            real_window: self.real_window,
        }
    }

    fn control(&self) -> Control {
        match (&self.takeover, &self.agent.doing) {
            (Some(Takeover { reason }), _) => {
                Control::Person { reason: reason.clone(), agent_waiting: self.agent.waiting }
            }
            (None, Some(doing)) => Control::Agent { doing: doing.clone() },
            (None, None) => Control::Shared,
        }
    }
}
