//! The pages that the user and the agent have been through, kept so that an edit can be checked
//! against them.
//!
//! A flow is one document and the steps taken in it. `recording` keeps it with its responses,
//! `replay` plays it in a context of its own, and `seal` answers that context's requests. A flow
//! holds cookies and tokens, so it stays in memory, and only a [`Look`] leaves the browser.

mod look;
mod recording;
mod replay;
mod seal;
mod tape;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

pub use look::{Look, LookedNode, blur};
use porthole_protocol::{Millis, ProofStep, ProofViewport};
pub(crate) use recording::{Flows, observe};
pub use replay::{FlowReplay, Replayed, Shot};
pub use seal::Live;
pub(crate) use seal::{Answer, Asked, Seal};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tape::Tape;

#[derive(Clone)]
pub struct Flow {
    pub id: u64,
    pub url: String,
    /// When its document arrived.
    pub began: Millis,
    /// The folder that the browser was used for then, and the fingerprint of its files.
    pub files: Option<(PathBuf, u64)>,
    steps: Vec<(Millis, ProofStep)>,
    /// By a step's number, a selector for the element that it acted on in the last replay.
    selectors: HashMap<usize, String>,
    viewport: ProofViewport,
    cookies: Vec<Value>,
    storage: Arc<Storage>,
    tape: Tape,
}

/// What `storageNow` in `look.js` gives.
#[derive(Default, Serialize, Deserialize)]
struct Storage {
    local: Vec<(String, String)>,
    session: Vec<(String, String)>,
}

impl Flow {
    pub fn steps(&self) -> impl ExactSizeIterator<Item = &ProofStep> {
        self.steps.iter().map(|(_, step)| step)
    }

    /// The flow as it was at that time, if its document had arrived.
    pub fn until(mut self, time: Millis) -> Option<Self> {
        self.steps.retain(|(at, _)| *at < time);
        self.tape.cut_at(time);
        (self.began < time).then_some(self)
    }

    /// How many steps had begun by that time.
    fn step_at(&self, time: Millis) -> usize {
        self.steps.iter().filter(|(at, _)| *at <= time).count()
    }

    /// Whether the other flow shows all that this one does.
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.url == other.url
            && self.steps.len() <= other.steps.len()
            && self.steps().zip(other.steps()).all(|(own, others)| own == others)
    }

    /// Whether its code was served from this file, or names it as a bundle names its sources.
    pub fn mentions(&self, file: &str) -> bool {
        self.tape.mentions(file)
    }

    /// Chromium gives up no body that is very large.
    pub fn has_all_code(&self) -> bool {
        self.tape.has_all_code()
    }

    /// Whether a server wrote text into its markup, which then changes with the server's data.
    pub fn is_server_rendered(&self) -> bool {
        self.tape.has_rendered_text()
    }

    pub fn has_same_code(&self, other: &Self) -> bool {
        self.tape.has_same_code(&other.tape, |_| true)
    }

    pub fn has_same_markup(&self, other: &Self) -> bool {
        self.tape.has_same_code(&other.tape, tape::Exchange::is_markup)
    }
}

fn now() -> Millis {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as Millis
}
