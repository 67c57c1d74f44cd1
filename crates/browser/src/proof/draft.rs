//! A recording as the user is offered it: up to a pick, with what they saw, and with no secrets.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use porthole_protocol::{ColorScheme, Pick, PickedTarget, Proof, ProofTarget, Recording, Sight};
use serde::Deserialize;

use super::health::Health;
use super::recording::{Entry, MAX_STEPS, MAX_VALUE_LENGTH, Recorded, ReportedStep, Start};
use super::requests::{self, SentRequest};
use super::saved_records::{Row, SavedValues};
use super::target;
use crate::page::{PIERCE, Page};
use crate::{Browser, BrowserContext, BrowserError, Result, address};

const MAX_PICKS: usize = 10;

/// What a context remembers for proofs, beyond its tabs' recorders.
#[derive(Default)]
pub(crate) struct ProofState {
    pub is_replay: bool,
    /// The steps with which the user last signed in, by origin.
    pub(super) sign_ins: HashMap<String, Recorded>,
    /// The recording as it was at each of the last picks, by the pick's URL and selector.
    picks: VecDeque<((String, String), Draft)>,
    /// The draft that the user was last offered, from which a proof may now be saved.
    pub(super) offered: Option<Draft>,
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    pub recorded: Recorded,
    pub requests: Vec<SentRequest>,
    /// The page offered to sign in, so nobody was signed in.
    pub is_anonymous: bool,
    color_scheme: Option<ColorScheme>,
    picked: Option<PickedTarget>,
}

/// What `pickedTargetsOf` in `targets.js` gives.
#[derive(Deserialize)]
struct Targets {
    target: ProofTarget,
    identity: Option<ProofTarget>,
    row: Option<Row>,
    group: ProofTarget,
    count: u32,
    value: Option<String>,
    checked: Option<bool>,
}

impl BrowserContext {
    /// Keeps the recording as it is now, since the user may go on before they say what is wrong.
    pub(crate) async fn record_pick(&self, page: &Page, Pick { url, selector, .. }: &Pick) {
        let Ok(mut draft) = self.draft(page).await else { return };
        // A pick is still of use for a proof by its selector alone.
        draft.add_pick(page, selector).await.ok();
        self.store.update(|state| {
            let picks = &mut state.proofs.picks;
            picks.truncate(MAX_PICKS - 1);
            // The window knows the pick as it left the browser.
            let key = (state.secrets.hide(url), state.secrets.hide(selector));
            picks.push_front((key, draft));
        });
    }

    pub(super) async fn draft(&self, page: &Page) -> Result<Draft> {
        let mut recorded = page.read(|tab| tab.recorder.snapshot())?;
        let viewport = self.store.read(|state| state.viewport.into());
        if recorded.url.is_empty() {
            recorded.url = page.url();
        }
        recorded.move_to(page.id(), viewport);
        let start = recorded.start.get_or_insert(Start { viewport, storage: None });
        // A page with a dialog open runs no script.
        let responds = page.read(|tab| tab.dialog.is_none() && tab.error().is_none())?;
        let is_at_start = address::origin(&page.url()) == address::origin(&recorded.url);
        if responds && is_at_start && start.storage.is_none() {
            start.storage = page.main().evaluate("porthole.storedEntries()").await.ok();
        }
        let is_anonymous = responds && Health::of(page).await.is_ok_and(|it| it.offers_sign_in);
        let requests = self.sent_since(recorded.began, |tab| recorded.tabs.contains(tab));
        let color_scheme = self.store.read(|state| state.emulation.scheme);
        Ok(Draft { recorded, requests, is_anonymous, color_scheme, picked: None })
    }
}

impl Draft {
    async fn add_pick(&mut self, page: &Page, selector: &str) -> Result<()> {
        let named = ProofTarget { selector: Some(selector.to_owned()), ..ProofTarget::default() };
        let element = target::only(page, &named, target::find(page, &named).await?).await?;
        let hovers: Vec<ReportedStep> = element.run("hoversTo", &[]).await?;
        for ReportedStep { step, row, .. } in hovers {
            self.recorded.add(Entry { step: step.unwrap_or_default(), row, ..Entry::default() });
        }

        let wrote_data = self.requests.iter().any(SentRequest::is_write);
        let Targets { mut target, mut identity, row, mut group, count, value, checked } =
            element.run("pickedTargetsOf", &[wrote_data.into()]).await?;
        let saved = SavedValues::name_rows(&mut self.recorded.entries, &self.requests);
        if let Some(in_row) = saved.target_in(row.as_ref()) {
            (target, identity) = (in_row.clone(), Some(in_row));
        }
        // Those names are unique in the element's own frame only.
        let own: String = element.run("selectorOf", &[]).await?;
        let way = selector.strip_suffix(&own).filter(|way| way.ends_with(PIERCE));
        for named in [&mut target, &mut group].into_iter().chain(&mut identity) {
            if let (Some(selector), Some(way)) = (&mut named.selector, way) {
                selector.insert_str(0, way);
            }
        }
        let sight = Sight { url: page.url(), text: element.run("elementSight", &[]).await? };
        self.picked = Some(PickedTarget { target, identity, group, count, value, checked, sight });
        Ok(())
    }
}

impl Browser {
    /// The recorded steps of the tab that the panel shows. With a pick's URL and selector, they are
    /// the steps that led to that pick.
    pub async fn recording(&self, pick: Option<(String, String)>) -> Result<Recording> {
        drop(self.recording_pick.lock().await);
        let context = self.shown_context();
        let known = context.store.read(|state| {
            let found = state.proofs.picks.iter().find(|(key, _)| Some(key) == pick.as_ref());
            found.map(|(_, draft)| draft.clone())
        });
        let mut draft = match (known, pick) {
            (Some(draft), _) => draft,
            (None, None) => context.draft(&context.active_page()?).await?,
            (None, Some(_)) => {
                return Err(BrowserError::invalid(
                    "The steps that led to this pick are no longer known. Pick it again.",
                ));
            }
        };
        if draft.recorded.overflowed {
            return Err(BrowserError::invalid(format!(
                "A recording holds {MAX_STEPS} steps, each with at most {MAX_VALUE_LENGTH} letters. \
                 Open the page's address again, and take the shortest way to the bug."
            )));
        }
        let saved = SavedValues::name_rows(&mut draft.recorded.entries, &draft.requests);
        context.store.update(|state| state.proofs.offered = Some(draft.clone()));
        let state = context.sign_in_at(&draft).await?;
        let proof = self.without_secrets(self.proof_of(&draft.recorded, "PROOF"))?;
        let proof = Proof { color_scheme: draft.color_scheme, ..proof };
        let signs_in = proof.steps.iter().any(|step| step.variable().is_some());
        Ok(self.secrets.hide_in(Recording {
            words: proof.words().split_off(1),
            sights: draft.recorded.entries.iter().map(|entry| entry.sight.clone()).collect(),
            requests: requests::listed(draft.requests.iter().filter(|it| it.is_to_api())),
            writes: requests::writes_among(&draft.requests),
            saved_values: saved.0,
            has_state: !state.is_empty(),
            is_signed_in: state.has_credentials() && !draft.is_anonymous && !signs_in,
            picked: draft.picked,
            proof,
        })?)
    }

    /// The file on this machine that a recorded upload gave this path in the project.
    pub fn recorded_upload(&self, path: &str) -> Option<PathBuf> {
        let store = &self.shown_context().store;
        store.read(|state| state.proofs.offered.as_ref()?.recorded.uploads.get(path).cloned())
    }

    /// Each password that was typed gets a variable of its own, whose name starts with `prefix`.
    pub(super) fn proof_of(&self, recorded: &Recorded, prefix: &str) -> Proof {
        let mut passwords: Vec<&String> = Vec::new();
        let mut steps = Vec::new();
        for entry in &recorded.entries {
            let mut step = entry.step.clone();
            if let Some(password) = &entry.password {
                if !passwords.contains(&password) {
                    passwords.push(password);
                }
                let variable = match passwords.iter().take_while(|it| **it != password).count() {
                    0 => format!("{prefix}_PASSWORD"),
                    earlier => format!("{prefix}_PASSWORD_{}", earlier + 1),
                };
                step.set_variable(&variable);
                let origin = address::origin(&recorded.url);
                self.secrets.note_typed(&origin, &variable, password.clone());
            }
            steps.push(step);
        }
        let viewport = recorded.start.as_ref().map(|start| start.viewport);
        Proof { url: recorded.url.clone(), viewport, steps, ..Proof::default() }
    }
}
