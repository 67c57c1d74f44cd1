//! What bounds a session's running turn, and outlasts each of that turn's set-ups.

use std::sync::Weak;

use parking_lot::{Mutex, RwLock};
use porthole_policy::Policy;
use porthole_protocol::{Event, Preset};

use crate::budget::Budget;

#[derive(Default)]
pub(crate) struct Limits(Mutex<State>);

#[derive(Default)]
struct State {
    budget: Budget,
    /// The strictest that the person has chosen during the turn.
    preset: Option<Preset>,
    /// The policies of all of the turn's set-ups, which subagents in the background are still judged by.
    policies: Vec<Weak<RwLock<Policy>>>,
}

impl Limits {
    pub fn budget(&self) -> Budget {
        self.0.lock().budget.clone()
    }

    pub fn set_budget(&self, budget: Budget) {
        self.0.lock().budget = budget;
    }

    pub fn register(&self, policy: Weak<RwLock<Policy>>) {
        let mut state = self.0.lock();
        state.policies.push(policy);
        state.apply_preset();
    }

    pub fn tighten(&self, preset: Preset) {
        let mut state = self.0.lock();
        state.preset = Some(state.preset.map_or(preset, |earlier| earlier.min(preset)));
        state.apply_preset();
    }

    pub fn charge_for(&self, event: &Event) {
        // A subagent's replies were charged one by one.
        let is_sum = matches!(event, Event::SubagentEnded { .. });
        if let Some((_, Some(cost))) = event.spending().filter(|_| !is_sum) {
            self.0.lock().budget.charge(cost);
        }
    }
}

impl State {
    fn apply_preset(&self) {
        let Some(preset) = self.preset else { return };
        for policy in self.policies.iter().filter_map(Weak::upgrade) {
            policy.write().tighten(preset);
        }
    }
}
