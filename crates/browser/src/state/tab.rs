use std::collections::HashMap;
use std::sync::Arc;

use porthole_cdp::domains::browser::WindowId;
use porthole_cdp::domains::dom::BackendNodeId;
use porthole_cdp::domains::emulation::SetDeviceMetricsOverrideParams;
use porthole_cdp::{FrameTree, Session};
use porthole_protocol::{PagePrompt, Tab, TabId, Viewport};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Console, Network};
use crate::address::{self, BLANK};
use crate::guard::AccessGuard;
use crate::interception::{Challenge, EvaluatedDocument};
use crate::page::Suggestions;
use crate::proof::Recorder;

pub(crate) struct TabState {
    /// The tab's id is also that of its target and of its main frame.
    pub id: TabId,
    pub session: Session,
    /// The tab's own session, and those of its frames in other processes.
    pub sessions: Vec<Session>,
    pub opener: Option<TabId>,
    pub window: Option<WindowId>,
    /// This lock is held while a screenshot is taken.
    pub screenshot_lock: Arc<Mutex<()>>,
    /// This lock is held until the page has taken the last move of the user's mouse.
    pub move_lock: Arc<Mutex<()>>,
    pub frames: FrameTree,
    /// The inner frames that are loading, each with the store's clock when it began.
    pub loading_frames: HashMap<String, u64>,

    pub title: String,
    pub phase: Phase,
    pub can_go_back: bool,
    pub can_go_forward: bool,
    /// Chromium's id for the load that brought the present document.
    pub loader: String,
    /// The store's clock when the present document arrived.
    pub document: u64,
    /// Chromium's error page stands in for the document.
    pub unreachable: bool,
    /// The network error of the last request for a document.
    pub failure: String,
    pub crashed: bool,

    pub dialog: Option<PagePrompt>,
    /// The store's clock when the last dialog opened.
    pub dialog_opened: u64,
    /// The page is being left, so until then its dialogs are dismissed unseen.
    pub dismisses_until: Option<Instant>,
    pub chooser: Option<Chooser>,
    pub suggestions: Option<Suggestions>,
    pub challenge: Option<Challenge>,
    /// A finger is on the screen.
    pub is_touched: bool,
    /// The data of an HTML drag that is under way.
    pub drag: Option<Value>,
    pub console: Console,
    pub network: Network,
    /// The origins that the document has opened WebSockets to, and whether each was let through.
    pub sockets: HashMap<String, bool>,

    pub guard: Option<Arc<AccessGuard>>,
    pub evaluated: Option<EvaluatedDocument>,
    /// The navigation that is under way is the user's own.
    pub is_user_initiated: bool,
    /// Whether the agent may read this document's frames, by origin.
    pub frame_verdicts: HashMap<String, bool>,
    /// The user typed a password into this document, whose scripts may still hold it.
    pub holds_password: bool,
    pub last_snapshot: Option<SeenSnapshot>,
    pub recorder: Recorder,
}

/// How far the main frame's navigation has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Idle,
    /// A navigation was asked for, which does not always lead to one.
    Requested(Instant),
    /// The tab waits for the server. Chromium holds back commands to the page meanwhile.
    Fetching,
    Parsing,
    /// The document is parsed, and waits for its images and frames.
    Loading,
    /// The document is still loading, and is no longer waited for.
    Stalled,
}

/// A native control that waits for a choice.
pub(crate) enum Chooser {
    Select { frame: String, prompt: PagePrompt },
    Files { frame: String, backend_node: BackendNodeId, multiple: bool },
}

/// The page as the agent last saw it.
pub(crate) struct SeenSnapshot {
    pub url: String,
    pub lines: Vec<String>,
    /// The page goes on after these lines.
    pub is_cut: bool,
}

pub(crate) struct SavedTab {
    pub url: String,
    pub active: bool,
    pub guard: Option<Arc<AccessGuard>>,
}

impl TabState {
    pub fn new(id: TabId, session: Session, clock: u64) -> Self {
        Self {
            frames: FrameTree::new(id.as_str(), &session),
            loading_frames: HashMap::new(),
            sessions: vec![session.clone()],
            id,
            session,
            opener: None,
            window: None,
            screenshot_lock: Arc::default(),
            move_lock: Arc::default(),
            title: String::new(),
            phase: Phase::Idle,
            can_go_back: false,
            can_go_forward: false,
            loader: String::new(),
            document: clock,
            unreachable: false,
            failure: String::new(),
            crashed: false,
            dialog: None,
            dialog_opened: 0,
            dismisses_until: None,
            chooser: None,
            suggestions: None,
            challenge: None,
            is_touched: false,
            drag: None,
            console: Console::default(),
            network: Network::default(),
            sockets: HashMap::new(),
            guard: None,
            evaluated: None,
            is_user_initiated: false,
            frame_verdicts: HashMap::new(),
            holds_password: false,
            last_snapshot: None,
            recorder: Recorder::default(),
        }
    }

    pub fn url(&self) -> String {
        self.frames.main().url()
    }

    pub fn is_empty_popup(&self) -> bool {
        self.opener.is_some() && self.url() == BLANK
    }

    pub fn is_fetching(&self) -> bool {
        self.phase == Phase::Fetching
    }

    pub fn is_stalled(&self) -> bool {
        self.phase == Phase::Stalled
    }

    /// Whether a dev server owes the page code that was asked for after the clock read `since`.
    pub fn awaits_local_code(&self, since: u64) -> bool {
        self.network.requests().any(|it| it.created > since && it.awaits_local_code())
    }

    /// Why there is no page to work with.
    pub fn error(&self) -> Option<String> {
        if self.crashed {
            return Some("The page crashed. Reload it.".to_owned());
        }
        self.unreachable.then(|| match &self.challenge {
            Some(challenge) => challenge.describe(),
            None => address::explain_failure(&self.url(), &self.failure),
        })
    }

    /// Drops all that belonged to the document before.
    pub fn begin_document(&mut self, loader: &str, clock: u64) {
        self.loading_frames.clear();
        self.document = clock;
        loader.clone_into(&mut self.loader);
        self.is_user_initiated = false;
        self.sockets.clear();
        self.phase = Phase::Parsing;
        self.title.clear();
        self.crashed = false;
        self.dialog = None;
        self.chooser = None;
        self.suggestions = None;
        self.challenge.take_if(|challenge| !std::mem::take(&mut challenge.is_ahead));
        self.drag = None;
        self.console.clear();
        if self.guard.is_none() {
            // The problems came from a page that the agent may have no right to read.
            self.console.take_problems();
        }
        self.network.keep_only(loader, clock);
        self.frame_verdicts.clear();
        self.holds_password = false;
        self.last_snapshot = None;
    }

    pub fn fit(&self, viewport: Option<Viewport>) {
        let Some(Viewport { width, height, scale, mobile }) = viewport else { return };
        // A screencast has one pixel for each of the view's, whatever the device scale factor.
        // So the view is made larger, and the page is scaled to fill it.
        self.session.send(SetDeviceMetricsOverrideParams {
            scale: Some(scale),
            dont_set_visible_size: Some(true),
            ..SetDeviceMetricsOverrideParams::new(width, height, scale, mobile)
        });
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale) as u32);
        // The protocol has deprecated this command, so it has no type. Nothing else sizes the view.
        let size = json!({ "width": width, "height": height });
        self.session.send_raw("Emulation.setVisibleSize", size);
    }

    pub fn prompt(&self) -> Option<PagePrompt> {
        let challenge = self.challenge.as_ref().filter(|it| !it.is_dismissed && !it.is_ahead);
        let sign_in = challenge.map(|Challenge { origin, was_refused, .. }| PagePrompt::SignIn {
            origin: origin.clone(),
            was_refused: *was_refused,
        });
        let chooser = self.chooser.as_ref().map(|chooser| match chooser {
            Chooser::Select { prompt, .. } => prompt.clone(),
            Chooser::Files { multiple, .. } => PagePrompt::Files { multiple: *multiple },
        });
        let suggestions = self.suggestions.as_ref().map(|Suggestions { rect, values, .. }| {
            PagePrompt::Suggestions { rect: *rect, values: values.clone() }
        });
        self.dialog.clone().or(sign_in).or(chooser).or(suggestions)
    }

    pub fn save(&self, active: Option<&TabId>) -> SavedTab {
        let url = self.url();
        SavedTab { url, active: active == Some(&self.id), guard: self.guard.clone() }
    }

    pub fn for_panel(&self) -> Tab {
        Tab {
            id: self.id.clone(),
            url: self.url(),
            title: self.title.clone(),
            loading: !matches!(self.phase, Phase::Idle | Phase::Requested(_)),
            can_go_back: self.can_go_back,
            can_go_forward: self.can_go_forward,
            error: self.error(),
        }
    }
}
