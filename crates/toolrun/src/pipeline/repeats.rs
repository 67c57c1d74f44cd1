//! Notices a model that goes round in circles.

use serde_json::Value;

use super::call::Call;

const MAX_REFUSALS: u32 = 3;

/// The current run of identical calls.
#[derive(Default)]
pub(super) struct Repeats {
    calls_in_turn: usize,
    last_call: Option<(String, Value)>,
    last_result: Option<String>,
    stuck: bool,
    refusals: u32,
}

impl Repeats {
    pub fn is_same_as_last(&self, call: &Call) -> bool {
        let last = self.last_call.as_ref();
        last.is_some_and(|(tool, arguments)| *tool == call.tool && *arguments == call.arguments)
    }

    /// Gives the call's place in the turn.
    pub fn note_call(&mut self, call: &Call) -> usize {
        if !self.is_same_as_last(call) {
            self.last_call = Some((call.tool.clone(), call.arguments.clone()));
            self.last_result = None;
            self.stuck = false;
        }
        self.calls_in_turn += 1;
        self.calls_in_turn
    }

    pub fn note_result(&mut self, place: usize, result_text: String) {
        if place == self.calls_in_turn {
            self.stuck = self.last_result.as_ref() == Some(&result_text);
            self.last_result = Some(result_text);
        }
    }

    pub fn note_refusal(&mut self) {
        self.refusals += 1;
    }

    /// The last two of these calls that ran gave the same result.
    pub fn is_stuck(&self) -> bool {
        self.stuck
    }

    pub fn is_exhausted(&self) -> bool {
        self.refusals >= MAX_REFUSALS
    }
}
