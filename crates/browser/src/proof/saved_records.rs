//! Steps that save a record make another in each replay, so the list that shows it grows. Later
//! steps have to find that record's row by the value that was saved, and not by its place.

use porthole_protocol::{ProofAction, ProofStep, ProofTarget};
use serde::Deserialize;

use super::recording::Entry;
use super::requests::SentRequest;

/// What `rowOf` in `targets.js` gives.
#[derive(Clone, Deserialize)]
pub(super) struct Row {
    /// It lacks only a `hasText`.
    target: ProofTarget,
    text: String,
}

/// The entered texts that a request then saved, in the order of their steps.
#[derive(Default)]
pub(super) struct SavedValues(pub Vec<String>);

impl SavedValues {
    /// Names the rows in which the steps act, and gives all the values that they saved.
    pub fn name_rows(entries: &mut [Entry], requests: &[SentRequest]) -> Self {
        let mut saved = Self::default();
        for Entry { step, row, .. } in entries {
            if let Some(target) =
                saved.target_in(row.as_ref()).filter(|_| !saved.names(&step.locator))
            {
                step.locator = ProofTarget { position: step.locator.position, ..target };
            }
            let is_saved = |value: &&str| requests.iter().any(|request| request.saves(value));
            saved.0.extend(entered_text(step).filter(is_saved).map(str::to_owned));
        }
        saved
    }

    /// The row's target, if the row shows one of the values.
    pub fn target_in(&self, row: Option<&Row>) -> Option<ProofTarget> {
        let Row { target, text } = row?;
        let text = text.to_lowercase();
        let value = self.0.iter().rfind(|value| text.contains(&value.to_lowercase()))?;
        Some(ProofTarget { has_text: Some(value.clone()), ..target.clone() })
    }

    fn names(&self, target: &ProofTarget) -> bool {
        target.name.as_ref().is_some_and(|name| self.0.iter().any(|value| name.contains(value)))
    }
}

/// A number, a date or a secret tells no record from the others.
fn entered_text(step: &ProofStep) -> Option<&str> {
    let is_entering = matches!(step.action, ProofAction::Fill | ProofAction::Type);
    let value = step.value.as_deref().filter(|_| is_entering && step.variable().is_none())?.trim();
    (value.chars().filter(|letter| letter.is_alphabetic()).count() >= 2).then_some(value)
}
