//! The steps that led to what a tab now shows.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_cdp::Element;
use porthole_protocol::{PROOFS_FOLDER, ProofAction, ProofStep, ProofViewport, Sight, TabId};
use porthole_text::content_hash;
use serde::Deserialize;

use super::saved_records::Row;
use super::{PASSWORD, sign_in};
use crate::address;
use crate::page::{Navigation, Page};

pub(super) const MAX_STEPS: usize = 150;
pub(super) const MAX_VALUE_LENGTH: usize = 10_000;

/// A tab shares its recorder with the pop-ups that it opens.
#[derive(Clone, Default)]
pub(crate) struct Recorder(Arc<Mutex<Recorded>>);

#[derive(Clone, Default)]
pub(super) struct Recorded {
    pub url: String,
    /// The store's clock when the recording began.
    pub began: u64,
    pub entries: Vec<Entry>,
    /// Some step was left out, so the rest would lead elsewhere.
    pub overflowed: bool,
    pub start: Option<Start>,
    /// The tabs, in the order in which they opened.
    pub tabs: Vec<TabId>,
    /// The files on this machine, by the paths that the steps give them in the project.
    pub uploads: HashMap<String, PathBuf>,
    /// The tab of the last step, unless another has opened since.
    last_tab: Option<TabId>,
    last_width: Option<u32>,
}

/// How things stood at the first step.
#[derive(Clone)]
pub(super) struct Start {
    pub viewport: ProofViewport,
    pub storage: Option<Vec<(String, String)>>,
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub step: ProofStep,
    pub row: Option<Row>,
    pub page: String,
    pub sight: Option<Sight>,
    /// The page showed a password field.
    pub is_at_password: bool,
    /// What the user typed, where the step has the password's variable.
    pub password: Option<String>,
}

/// What `reportStep` in `record.js` sends.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ReportedStep {
    pub(super) step: Option<ProofStep>,
    pub(super) row: Option<Row>,
    replaces: Vec<ProofAction>,
    sight: Option<String>,
    is_at_password: bool,
    storage: Option<Vec<(String, String)>>,
}

impl From<ProofStep> for ReportedStep {
    fn from(step: ProofStep) -> Self {
        Self { step: Some(step), ..Self::default() }
    }
}

impl Recorder {
    pub fn for_popup(&self, opener: &TabId, popup: &TabId) -> Self {
        let mut recorded = self.0.lock();
        recorded.number_of(opener);
        recorded.number_of(popup);
        recorded.last_tab = None;
        self.clone()
    }

    pub(super) fn snapshot(&self) -> Recorded {
        self.0.lock().clone()
    }

    pub(super) fn tab(&self, number: u32) -> Option<TabId> {
        self.0.lock().tabs.get(usize::try_from(number).ok()?.checked_sub(1)?).cloned()
    }
}

impl Page {
    /// An address starts a new recording, and so does any navigation before the first step.
    pub(crate) fn record_navigation(&self, navigation: &Navigation) {
        let has_steps = self.read(|tab| !tab.recorder.0.lock().entries.is_empty());
        let action = match navigation {
            Navigation::To(url) => return self.restart_recording(url.as_str()),
            _ if !has_steps.unwrap_or(false) => return self.restart_recording(""),
            Navigation::Reload => ProofAction::Reload,
            Navigation::Back => ProofAction::Back,
            Navigation::Forward => ProofAction::Forward,
        };
        self.record(ProofStep::of(action).into());
    }

    fn restart_recording(&self, url: &str) {
        self.change(|tab, began| {
            let recorded = Recorded { url: url.to_owned(), began, ..Recorded::default() };
            tab.recorder = Recorder(Arc::new(Mutex::new(recorded)));
        });
    }

    /// With no `field`, the files go to the chooser that the last step opened.
    pub(crate) async fn record_upload(&self, field: Option<&Element>, files: &[PathBuf]) {
        let mut step = ProofStep::of(ProofAction::Upload);
        if let Some(field) = field {
            let selector =
                "function () { return this.isConnected ? porthole.selectorOf(this) : null }";
            step.locator.selector = field.call(selector, &[]).await.ok().flatten();
        }
        let in_project = |file: &PathBuf| {
            let folder = content_hash(file.as_os_str().as_encoded_bytes());
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            format!("{PROOFS_FOLDER}/files/{}/{name}", &folder[..8])
        };
        let paths: Vec<String> = files.iter().map(in_project).collect();
        let uploads = paths.iter().cloned().zip(files.iter().cloned());
        self.change(|tab, _| tab.recorder.0.lock().uploads.extend(uploads));
        self.record(ProofStep { files: Some(paths), ..step }.into());
    }

    pub(crate) fn record(&self, reported: ReportedStep) {
        self.note_flow_step(&reported);
        let ReportedStep { step, row, replaces, sight, is_at_password, storage } = reported;
        let page = self.url();
        self.store().update(|state| {
            let Some(tab) = state.tab(self.id()) else { return };
            let (recorder, is_users) = (tab.recorder.clone(), tab.holds_password);
            let mut recorded = recorder.0.lock();
            let is_replaced = recorded.take_back(&replaces);
            // A dialog came between two clicks, which then stay two.
            let Some(step) = step.filter(|step| is_replaced || step.count.is_none()) else {
                return;
            };

            let viewport = state.viewport.into();
            if recorded.url.is_empty() {
                recorded.url.clone_from(&page);
            }
            recorded.start.get_or_insert(Start { viewport, storage });
            if !step.is_dialog() {
                recorded.move_to(self.id(), viewport);
            }
            let typed = || state.secrets.typed_at(&address::origin(&page), PASSWORD);
            let password = (is_users && step.variable().is_some()).then(typed).flatten();
            let sight = sight.map(|text| Sight { url: page.clone(), text });
            recorded.add(Entry { step, row, page, sight, is_at_password, password });
            if is_at_password && let Some(steps) = sign_in::steps_in(&recorded) {
                state.proofs.sign_ins.insert(address::origin(&recorded.url), steps);
            }
        });
    }
}

impl Recorded {
    fn number_of(&mut self, tab: &TabId) -> u32 {
        if !self.tabs.contains(tab) {
            self.tabs.push(tab.clone());
        }
        (1..).zip(&self.tabs).find(|(_, it)| *it == tab).map_or(1, |(number, _)| number)
    }

    /// Takes the step alone, for a flow. A reload starts the next flow.
    pub fn add_reported(&mut self, reported: &ReportedStep) {
        let is_replaced = self.take_back(&reported.replaces);
        let step = reported.step.clone().filter(|step| step.action != ProofAction::Reload);
        if let Some(step) = step.filter(|step| is_replaced || step.count.is_none()) {
            self.add_step(step);
        }
    }

    /// Adds the steps that bring a replay to this tab, at this width.
    pub fn move_to(&mut self, tab: &TabId, viewport: ProofViewport) {
        let number = self.number_of(tab);
        if self.last_tab.replace(tab.clone()).as_ref() != Some(tab) && self.tabs.len() > 1 {
            self.add_step(ProofStep { tab: Some(number), ..ProofStep::of(ProofAction::Tab) });
        }
        if self.last_width.replace(viewport.width).is_some_and(|it| it != viewport.width) {
            let viewport = Some(viewport);
            self.add_step(ProofStep { viewport, ..ProofStep::of(ProofAction::Resize) });
        }
    }

    /// Removes the last steps if they have these actions, and tells whether they had.
    fn take_back(&mut self, actions: &[ProofAction]) -> bool {
        let Some(kept) = self.entries.len().checked_sub(actions.len()) else { return false };
        let last = self.entries[kept..].iter().map(|entry| &entry.step.action);
        let fits = last.eq(actions);
        if fits {
            self.entries.truncate(kept);
        }
        fits
    }

    fn add_step(&mut self, step: ProofStep) {
        self.add(Entry { step, ..Entry::default() });
    }

    pub fn add(&mut self, mut entry: Entry) {
        if entry.step.variable().is_some() {
            self.drop_mistyped_password(&entry);
        }
        while let Some(last) = self.entries.pop_if(|last| is_absorbed(&last.step, &entry.step)) {
            if entry.step.action == ProofAction::Type {
                let typed = [last.step.value, entry.step.value.take()];
                entry.step.value = Some(typed.into_iter().flatten().collect());
            }
            entry.sight = last.sight;
        }
        if entry.step.action == ProofAction::Scroll && self.continues_scroll(&entry.step) {
            self.entries.pop();
        }
        let is_long = entry.step.value.as_ref().is_some_and(|it| it.len() > MAX_VALUE_LENGTH);
        self.overflowed |= is_long || self.entries.len() == MAX_STEPS;
        self.entries.extend((!self.overflowed).then_some(entry));
    }

    /// A scroll that turns round stays, since a list may have loaded more at its far end.
    fn continues_scroll(&self, step: &ProofStep) -> bool {
        let is_alike = |it: &&ProofStep| it.action == step.action && it.target() == step.target();
        let earlier = self.entries.iter().rev().map(|entry| &entry.step).take_while(is_alike);
        let mut tops = earlier.map(|it| it.offset.unwrap_or_default()[1]);
        let Some(last) = tops.next() else { return false };
        let (before, next) = (tops.next().unwrap_or(0), step.offset.unwrap_or_default()[1]);
        last.cmp(&before) != last.cmp(&next) || last == next
    }

    /// A password that is entered again in the same form was wrong. A replay that tried it each
    /// time could lock the account.
    fn drop_mistyped_password(&mut self, again: &Entry) {
        let is_on_form = |entry: &&Entry| entry.is_at_password && entry.page == again.page;
        let on_form = self.entries.iter().rev().take_while(is_on_form).count();
        let mut form = self.entries.split_off(self.entries.len() - on_form);
        let is_same = |entry: &Entry| entry.step == again.step;
        if let Some(first) = form.iter().position(is_same) {
            let attempt = form.split_off(first);
            form.extend(attempt.into_iter().filter(|it| !is_same(it) && !may_submit(&it.step)));
        }
        self.entries.append(&mut form);
    }
}

/// Only a field's last value counts, and filling it includes the click or the Tab that led to it.
fn is_absorbed(last: &ProofStep, next: &ProofStep) -> bool {
    let is_same_target = last.target() == next.target();
    match next.action {
        ProofAction::Fill | ProofAction::Select => {
            let is_click = last.action == ProofAction::Click && last.button.is_none();
            let is_tab = last.action == ProofAction::Press && last.key.as_deref() == Some("Tab");
            is_tab || is_same_target && (is_click || last.action == next.action)
        }
        ProofAction::Type => is_same_target && last.action == next.action,
        _ => false,
    }
}

fn may_submit(step: &ProofStep) -> bool {
    match step.action {
        ProofAction::Click => !matches!(step.locator.role.as_deref(), Some("checkbox" | "radio")),
        action => action == ProofAction::Press,
    }
}
