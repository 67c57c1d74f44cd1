//! A loop is a named workflow: steps that an agent takes in order, and may go back to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ModelRef;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields = nullable)]
pub struct LoopStep {
    pub name: String,
    /// What to do in this step.
    pub prompt: String,
    /// The agent for this step, in place of the chat's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// A skill that holds during this step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    /// As provider/model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
    /// A fresh reviewer has to pass the step.
    #[serde(default)]
    pub review: bool,
}

/// Where a session is in a loop. It holds the steps as they were at its start, so that no change to
/// the config can pull them from under it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LoopRun {
    pub name: String,
    /// What the user asked for, which a reviewer is told.
    pub task: String,
    pub steps: Vec<LoopStep>,
    pub current: usize,
    /// How often each step was begun.
    pub visits: Vec<u32>,
    pub status: LoopStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LoopStatus {
    Running,
    Done,
    /// The agent or the user ended the loop before its last step.
    Left,
    /// The loop went past a limit, which ends its turn too.
    Exhausted {
        message: String,
    },
}

impl LoopRun {
    pub fn begin(name: &str, task: &str, steps: Vec<LoopStep>) -> Self {
        let visits = (0..steps.len()).map(|index| u32::from(index == 0)).collect();
        let (name, task) = (name.to_owned(), task.to_owned());
        Self { name, task, steps, current: 0, visits, status: LoopStatus::Running }
    }

    /// The current step. `None` once the loop is over.
    pub fn step(&self) -> Option<&LoopStep> {
        self.steps.get(self.current).filter(|_| self.status == LoopStatus::Running)
    }

    /// What the model is told of where it now is.
    pub fn instruction(&self) -> String {
        let name = &self.name;
        let Some(step) = self.step() else {
            return format!("The loop {name} is over, and its steps no longer hold.");
        };
        let names: Vec<&str> = self.steps.iter().map(|step| step.name.as_str()).collect();
        format!(
            "You are in the loop {name} ({}), at the step {}:\n{}\nDo only this step, then call \
             loop_next.",
            names.join(", "),
            step.name,
            step.prompt
        )
    }
}
