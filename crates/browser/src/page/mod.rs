//! A tab, and what can be done to it. It knows nothing of who asks, or of permissions.

mod evaluate;
mod forms;
mod input;
mod keys;
mod listeners;
mod mouse;
mod navigate;
mod redact;
mod requests;
mod screenshot;
pub(crate) mod script;
mod snapshot;
mod suggestions;
mod target;
mod touch;

use std::convert::Infallible;
use std::sync::Arc;

pub(crate) use forms::{FieldKind, describe, field_of, file_input_of, kind_of, set_files};
pub(crate) use keys::{parse_chord, parse_modifiers};
pub(crate) use mouse::{Button, Click};
pub(crate) use navigate::{COMPILE_TIMEOUT, Navigation};
use porthole_cdp::domains::page::HandleJavaScriptDialogParams;
use porthole_cdp::domains::target::CloseTargetParams;
use porthole_cdp::{Frame, FrameTree, Session};
use porthole_protocol::{PagePrompt, TabId};
pub(crate) use requests::{MAX_BODY, response_body};
pub(crate) use screenshot::{JPEG_QUALITY, decode_picture};
use serde::{Deserialize, Serialize};
pub(crate) use snapshot::SnapshotLimits;
pub(crate) use suggestions::Suggestions;
pub(crate) use target::{Actionability, HitTest, PIERCE, Target, hit_test, hit_test_at};

use crate::state::{SecretFilter, Store, TabState};
use crate::{BrowserError, Result};

#[derive(Clone)]
pub(crate) struct Page {
    store: Arc<Store>,
    id: TabId,
    session: Session,
    frames: FrameTree,
}

/// The reply of `Target.createTarget`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CreatedTarget {
    pub target_id: String,
}

pub(crate) fn close_target(tab: &TabId) -> CloseTargetParams {
    CloseTargetParams::new(tab.to_string())
}

/// A point in CSS pixels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Page {
    pub fn new(store: &Arc<Store>, tab: &TabState) -> Self {
        Self {
            store: store.clone(),
            id: tab.id.clone(),
            session: tab.session.clone(),
            frames: tab.frames.clone(),
        }
    }

    pub fn id(&self) -> &TabId {
        &self.id
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn url(&self) -> String {
        self.read(TabState::url).unwrap_or_default()
    }

    pub fn secrets(&self) -> Arc<SecretFilter> {
        self.store.read(|state| state.secrets.clone())
    }

    pub fn read<T>(&self, read: impl FnOnce(&TabState) -> T) -> Result<T> {
        self.store.read(|state| state.tab(&self.id).map(read)).ok_or(BrowserError::Gone)
    }

    /// Gives the tab and the store's clock to `change`, unless the tab has closed.
    pub fn change(&self, change: impl FnOnce(&mut TabState, u64)) {
        self.take(|tab, clock| {
            change(tab, clock);
            Some(())
        });
    }

    /// Like [`Self::change`], for a change that gives something back.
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

    /// Asks the page something after input. There is no answer if the input led to another page.
    pub async fn unless_leaving<T, E>(
        &self,
        asking: impl Future<Output = Result<T, E>>,
    ) -> Option<T> {
        tokio::select! {
            answer = asking => answer.ok(),
            () = self.until(TabState::is_fetching) => None,
        }
    }

    pub fn frame_tree(&self) -> &FrameTree {
        &self.frames
    }

    pub fn main(&self) -> Frame {
        self.frames.main()
    }

    /// Every frame, the main one first.
    pub fn frames(&self) -> Vec<Frame> {
        self.frames.all()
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
        let default = self.read(|tab| match &tab.dialog {
            Some(PagePrompt::Dialog { default_value, .. }) => Ok(default_value.clone()),
            _ => Err(BrowserError::invalid("No dialog is open, so there is nothing to answer.")),
        })??;
        let prompt_text = Some(value.unwrap_or(default));
        Ok(self.session.execute(HandleJavaScriptDialogParams { accept, prompt_text }).await?)
    }
}
