//! A tab, and what can be done to it. It knows nothing of who asks, or of permissions.

mod cover;
mod evaluate;
mod forms;
mod frame;
mod input;
mod keys;
mod navigate;
mod requests;
mod screenshot;
pub(crate) mod script;
mod snapshot;
mod target;

use std::convert::Infallible;
use std::sync::Arc;

use porthole_protocol::{PagePrompt, TabId};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use frame::{Element, Frame};
pub(crate) use keys::parse_chord;
pub(crate) use navigate::Navigation;
pub(crate) use requests::MAX_BODY;
pub(crate) use screenshot::{JPEG_QUALITY, decode_picture};
pub(crate) use snapshot::Budget;
pub(crate) use target::{Aim, INTO, Needs, Target};

use crate::cdp::Session;
use crate::state::{Secrets, Store, TabState};
use crate::{BrowserError, Result};

#[derive(Clone)]
pub(crate) struct Page {
    store: Arc<Store>,
    id: TabId,
    session: Session,
}

/// In CSS pixels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Page {
    pub fn new(store: &Arc<Store>, tab: &TabState) -> Self {
        Self { store: store.clone(), id: tab.id.clone(), session: tab.session.clone() }
    }

    pub fn id(&self) -> &TabId {
        &self.id
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn url(&self) -> String {
        self.read(|tab| tab.url().to_owned()).unwrap_or_default()
    }

    fn secrets(&self) -> Arc<Secrets> {
        self.store.read(|state| state.secrets.clone())
    }

    pub fn read<T>(&self, look: impl FnOnce(&TabState) -> T) -> Result<T> {
        self.store.read(|state| state.tab(&self.id).map(look)).ok_or(BrowserError::Gone)
    }

    /// Gives the tab and the store's clock to `change`, unless the tab has closed.
    pub fn change(&self, change: impl FnOnce(&mut TabState, u64)) {
        self.take(|tab, clock| {
            change(tab, clock);
            Some(())
        });
    }

    /// A change that gives something back.
    pub fn take<T>(&self, change: impl FnOnce(&mut TabState, u64) -> Option<T>) -> Option<T> {
        self.store.update(|state| {
            let clock = state.clock;
            change(state.tab_mut(&self.id)?, clock)
        })
    }

    /// Returns once `holds`, or once the tab has closed.
    pub async fn until(&self, holds: impl Fn(&TabState) -> bool) {
        self.store.until(|state| state.tab(&self.id).is_none_or(&holds)).await;
    }

    pub fn main(&self) -> Frame {
        Frame::new(self, self.id.as_str(), &self.session)
    }

    pub fn frame(&self, id: &str) -> Option<Frame> {
        self.read(|tab| Some(Frame::new(self, id, &tab.frames.get(id)?.session))).ok()?
    }

    /// The main frame first.
    pub fn frames(&self) -> Vec<Frame> {
        let all = |tab: &TabState| {
            tab.frames.iter().map(|(id, frame)| Frame::new(self, id, &frame.session)).collect()
        };
        let mut frames: Vec<Frame> = self.read(all).unwrap_or_default();
        frames.sort_by_key(|frame| (!frame.is_main(), frame.id.clone()));
        frames
    }

    /// Dismisses each dialog as it opens, until this is dropped.
    pub async fn dismiss_dialogs(&self) -> Infallible {
        loop {
            self.store
                .until(|state| state.tab(&self.id).is_some_and(|tab| tab.dialog.is_some()))
                .await;
            if self.answer_dialog(false, None).await.is_err() {
                self.change(|tab, _| tab.dialog = None);
            }
        }
    }

    pub async fn answer_dialog(&self, accept: bool, value: Option<String>) -> Result<()> {
        let mut answer = json!({ "accept": accept });
        let default = self.read(|tab| match &tab.dialog {
            Some(PagePrompt::Dialog { default_value, .. }) => Ok(default_value.clone()),
            _ => Err(BrowserError::invalid("No dialog is open, so there is nothing to answer.")),
        })??;
        answer["promptText"] = json!(value.unwrap_or(default));
        self.session.call("Page.handleJavaScriptDialog", answer).await?;
        Ok(())
    }
}
