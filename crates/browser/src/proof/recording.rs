//! The steps that led to what a tab now shows.

use porthole_protocol::{Proof, ProofAction, ProofStep};

use crate::page::Navigation;
use crate::{Browser, BrowserError, Result, address};

const MAX_STEPS: usize = 150;
const MAX_VALUE_LENGTH: usize = 10_000;

#[derive(Clone, Default)]
pub(crate) struct Recorder {
    proof: Proof,
    /// Some step was left out, so the rest would lead elsewhere.
    overflowed: bool,
}

impl Recorder {
    /// An address starts afresh, except on a site where the steps have signed in.
    pub fn note_navigation(&mut self, navigation: &Navigation, from: &str) {
        match navigation {
            Navigation::To(url) if self.has_signed_in_at(url.as_str()) => {
                let url = Some(url.to_string());
                self.add(ProofStep { url, ..ProofStep::of(ProofAction::Open) }, from);
            }
            Navigation::To(url) => {
                *self = Self::default();
                self.proof.url = url.to_string();
            }
            Navigation::Reload if !self.proof.steps.is_empty() => {
                self.add(ProofStep::of(ProofAction::Reload), from);
            }
            Navigation::Back if !self.proof.steps.is_empty() => {
                self.add(ProofStep::of(ProofAction::Back), from);
            }
            _ => *self = Self::default(),
        }
    }

    /// `page` is the URL at which the step happened. It becomes the start if there is none yet.
    pub fn add(&mut self, step: ProofStep, page: &str) {
        if self.proof.url.is_empty() {
            page.clone_into(&mut self.proof.url);
        }
        let steps = &mut self.proof.steps;
        if matches!(step.action, ProofAction::Fill | ProofAction::Select) {
            // Only a field's last value counts, and filling it includes the click on it.
            let is_leading_up = |last: &mut ProofStep| {
                [step.action, ProofAction::Click].contains(&last.action)
                    && last.target() == step.target()
            };
            while steps.pop_if(is_leading_up).is_some() {}
        }
        let is_long = step.value.as_ref().is_some_and(|value| value.len() > MAX_VALUE_LENGTH);
        self.overflowed |= is_long || steps.len() == MAX_STEPS;
        steps.extend((!self.overflowed).then_some(step));
    }

    fn has_signed_in_at(&self, url: &str) -> bool {
        address::origin(url) == address::origin(&self.proof.url)
            && !self.overflowed
            && self.proof.steps.iter().any(|step| step.variable().is_some())
    }
}

impl Browser {
    /// The recorded steps of the tab that the panel shows.
    pub fn recording(&self) -> Result<Proof> {
        let page = self.shown_context().active_page()?;
        let Recorder { mut proof, overflowed } = page.read(|tab| tab.recorder.clone())?;
        if overflowed {
            return Err(BrowserError::invalid(format!(
                "A recording holds {MAX_STEPS} steps, each with at most {MAX_VALUE_LENGTH} letters. \
                 Open the page's address again, and take the shortest way to the bug."
            )));
        }
        if proof.url.is_empty() {
            proof.url = page.url();
        }
        self.without_secrets(proof)
    }
}
