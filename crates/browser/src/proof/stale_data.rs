//! Notices a proof that would pass on the data that its own earlier replay wrote.

use porthole_protocol::{Proof, ProofAction, ProofStep, UNIQUE};

use super::conclusion::Stop;
use crate::BrowserContext;

/// The expectations that look for a constant which an earlier step enters.
#[derive(Default)]
pub(super) struct StaleData {
    echoes: Vec<Echo>,
}

struct Echo {
    entered_at: usize,
    value: String,
    number: usize,
    expectation: ProofStep,
    held_too_early: bool,
}

impl StaleData {
    pub fn of(proof: &Proof) -> Self {
        let numbered = || (1..).zip(&proof.steps);
        let is_entering = |step: &ProofStep| {
            matches!(step.action, ProofAction::Fill | ProofAction::Type | ProofAction::Select)
        };
        let mut echoes = Vec::new();
        for (number, step) in numbered().filter(|(_, step)| step.is_expectation()) {
            let mut expectation = step.clone();
            let sought: Vec<String> = expectation.texts_mut().map(|text| text.clone()).collect();
            let is_unique = sought.iter().any(|text| text.contains(UNIQUE));
            if proof.reset.is_some() || is_unique || step.expects_absence() {
                continue;
            }
            let mut entries = numbered().take(number - 1).filter(|(_, it)| is_entering(it));
            let entered = entries.find_map(|(at, entry)| {
                let value = entry.value.clone().filter(|value| !value.trim().is_empty())?;
                sought.iter().any(|text| text.contains(&value)).then_some((at, value))
            });
            if let Some((entered_at, value)) = entered {
                echoes.push(Echo { entered_at, value, number, expectation, held_too_early: false });
            }
        }
        Self { echoes }
    }

    /// Call it before the step with this number is taken.
    pub async fn look(&mut self, context: &BrowserContext, number: usize) {
        for echo in self.echoes.iter_mut().filter(|echo| number <= echo.entered_at) {
            echo.held_too_early |= context.observe(&echo.expectation).await.holds;
        }
    }

    pub fn stop(&self, writes: &[String]) -> Option<Stop> {
        let Echo { number, value, entered_at, .. } =
            self.echoes.iter().find(|echo| echo.held_too_early)?;
        let cause = format!(
            "It held before step {entered_at} entered {value:?}, so it does not show that {} \
             works. An earlier replay may have saved that. Put {UNIQUE} in the value and in the \
             expectation, or give the proof a \"reset\" command.",
            writes.last()?
        );
        Some(Stop::could_not_run(*number, cause))
    }
}
