use std::collections::HashMap;
use std::sync::Arc;

use porthole_protocol::{PagePrompt, Tab, TabId, Viewport};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Console, Network};
use crate::address::{self, BLANK};
use crate::cdp::Session;
use crate::judge::Judge;
use crate::proof::Recorder;
use crate::traffic::Scripted;

pub(crate) struct TabState {
    /// Also the id of its target and of its main frame.
    pub id: TabId,
    pub session: Session,
    /// Its own, and those of its frames in other processes.
    pub sessions: Vec<Session>,
    pub opener: Option<TabId>,
    pub window: Option<i64>,
    /// Held while a screenshot is taken.
    pub camera: Arc<Mutex<()>>,
    pub frames: HashMap<String, FrameState>,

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
    /// The data of an HTML drag that is under way.
    pub drag: Option<Value>,
    pub console: Console,
    pub network: Network,
    /// The origins that its document has opened WebSockets to, and whether each was let through.
    pub sockets: HashMap<String, bool>,

    pub judge: Option<Arc<Judge>>,
    pub scripted: Option<Scripted>,
    /// The navigation that is under way is the person's own.
    pub is_led_by_person: bool,
    /// Whether the agent may read this document's frames, by origin.
    pub frame_verdicts: HashMap<String, bool>,
    /// The person typed a password into this document, whose scripts may still hold it.
    pub holds_password: bool,
    pub last_look: Option<Look>,
    pub recorder: Recorder,
}

pub(crate) struct FrameState {
    pub session: Session,
    pub parent: Option<String>,
    pub url: String,
    /// The execution context of our isolated world.
    pub world: Option<i64>,
    /// The store's clock when it began to load, while it does.
    pub loading_since: Option<u64>,
}

/// How far the main frame's navigation has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Idle,
    /// Asked for, which does not always lead to one.
    Requested(Instant),
    /// Waiting for the server. Chromium holds back commands to the page meanwhile.
    Fetching,
    Parsing,
    /// Parsed, and waiting for its images and frames.
    Loading,
    /// Still loading, and no longer waited for.
    Stalled,
}

/// A native control that waits for a choice.
pub(crate) enum Chooser {
    Select { frame: String, prompt: PagePrompt },
    Files { frame: String, backend_node: i64, multiple: bool },
}

/// The page as the agent last saw it.
pub(crate) struct Look {
    pub url: String,
    pub lines: Vec<String>,
}

pub(crate) struct SavedTab {
    pub url: String,
    pub active: bool,
    pub judge: Option<Arc<Judge>>,
}

impl FrameState {
    pub fn new(session: Session, parent: Option<String>) -> Self {
        Self { session, parent, url: BLANK.to_owned(), world: None, loading_since: None }
    }
}

impl TabState {
    pub fn new(id: TabId, session: Session, clock: u64) -> Self {
        Self {
            frames: HashMap::from([(id.to_string(), FrameState::new(session.clone(), None))]),
            sessions: vec![session.clone()],
            id,
            session,
            opener: None,
            window: None,
            camera: Arc::default(),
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
            drag: None,
            console: Console::default(),
            network: Network::default(),
            sockets: HashMap::new(),
            judge: None,
            scripted: None,
            is_led_by_person: false,
            frame_verdicts: HashMap::new(),
            holds_password: false,
            last_look: None,
            recorder: Recorder::default(),
        }
    }

    pub fn url(&self) -> &str {
        self.frames.get(self.id.as_str()).map_or(BLANK, |main| &main.url)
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

    /// Why there is no page to work with.
    pub fn error(&self) -> Option<String> {
        if self.crashed {
            return Some("The page crashed. Reload it.".to_owned());
        }
        self.unreachable.then(|| address::explain_failure(self.url(), &self.failure))
    }

    /// Drops all that belonged to the document before.
    pub fn begin_document(&mut self, loader: &str, clock: u64) {
        self.frames.retain(|_, frame| frame.parent.is_none());
        self.document = clock;
        loader.clone_into(&mut self.loader);
        self.is_led_by_person = false;
        self.sockets.clear();
        self.phase = Phase::Parsing;
        self.title.clear();
        self.crashed = false;
        self.dialog = None;
        self.chooser = None;
        self.drag = None;
        self.console.clear();
        if self.judge.is_none() {
            // They came from a page that the agent may have no right to read.
            self.console.take_problems();
        }
        self.network.keep_only(loader, clock);
        self.frame_verdicts.clear();
        self.holds_password = false;
        self.last_look = None;
    }

    pub fn fit(&self, viewport: Option<Viewport>) {
        let Some(Viewport { width, height, scale, mobile }) = viewport else { return };
        // A screencast has one pixel for each of the view's, whatever the device scale factor.
        // So the view is made larger, and the page is scaled to fill it.
        let metrics = json!({
            "width": width,
            "height": height,
            "mobile": mobile,
            "deviceScaleFactor": scale,
            "scale": scale,
            "dontSetVisibleSize": true,
        });
        self.session.send("Emulation.setDeviceMetricsOverride", metrics);
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale) as u32);
        self.session.send("Emulation.setVisibleSize", json!({ "width": width, "height": height }));
    }

    pub fn prompt(&self) -> Option<PagePrompt> {
        self.dialog.clone().or_else(|| match self.chooser.as_ref()? {
            Chooser::Select { prompt, .. } => Some(prompt.clone()),
            Chooser::Files { multiple, .. } => Some(PagePrompt::Files { multiple: *multiple }),
        })
    }

    pub fn save(&self, active: Option<&TabId>) -> SavedTab {
        let url = self.url().to_owned();
        SavedTab { url, active: active == Some(&self.id), judge: self.judge.clone() }
    }

    pub fn for_panel(&self) -> Tab {
        Tab {
            id: self.id.clone(),
            url: self.url().to_owned(),
            title: self.title.clone(),
            loading: !matches!(self.phase, Phase::Idle | Phase::Requested(_)),
            can_go_back: self.can_go_back,
            can_go_forward: self.can_go_forward,
            error: self.error(),
        }
    }
}
