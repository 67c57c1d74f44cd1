//! The `loops` section: named workflows, beside the settings that hold for all of them.

use indexmap::IndexMap;
use porthole_protocol::{LoopStep, ModelRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Settings;

pub(crate) const SETTINGS: [&str; 5] =
    ["auto", "compaction_model", "compaction_threshold", "max_step_repeats", "max_transitions"];
pub(crate) const BUILT_IN: &str = "fix-bug";
const MAX_STEPS: usize = 50;

/// Workflows of several steps, each under a name of your choosing.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LoopsConfig {
    /// A step is over when the agent stops. Otherwise the turn ends there, and waits for you.
    pub auto: bool,
    /// How often one step may be taken again.
    pub max_step_repeats: u32,
    /// How often one run may change steps.
    #[schemars(range(min = 1))]
    pub max_transitions: u32,
    /// In a loop, it takes the place of compaction.threshold.
    #[schemars(range(min = 0.1, max = 1))]
    pub compaction_threshold: Option<f64>,
    /// In a loop, it takes the place of compaction.model.
    #[schemars(with = "Option<String>")]
    pub compaction_model: Option<ModelRef>,
    #[serde(flatten)]
    pub named: IndexMap<String, Loop>,
}

impl Default for LoopsConfig {
    fn default() -> Self {
        Self {
            auto: true,
            max_step_repeats: 5,
            max_transitions: 50,
            compaction_threshold: None,
            compaction_model: None,
            named: IndexMap::new(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Loop {
    pub description: String,
    pub steps: Vec<LoopStep>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoopError {
    #[error("There is no loop {name:?}. Choose one of: {known}")]
    Unknown { name: String, known: String },
    #[error("The loop {0} needs 1 to {MAX_STEPS} steps")]
    StepCount(String),
    #[error("Each step of the loop {0} needs a prompt, and a name of its own")]
    BadStep(String),
    #[error("In the loop {name}, the step {step} names no {kind} that exists: {wanted:?}")]
    Dangling { name: String, step: String, kind: &'static str, wanted: String },
}

pub(crate) fn fix_bug() -> Loop {
    let step = |name: &str, prompt: &str| LoopStep {
        name: name.to_owned(),
        prompt: prompt.to_owned(),
        ..LoopStep::default()
    };
    let reproduce = "Make the bug show: in the browser, or with a test that fails. Then find its \
        cause, and change nothing else yet. If it does not show, say what you tried, and end the loop.";
    let verify = "Repeat what showed the bug, and run the project's tests. If anything fails, go \
        back to the step fix.";
    let review = "Read your whole change. It has to fix the cause, break nothing, and hold no \
        leftovers.";
    let steps = vec![
        step("reproduce", reproduce),
        step("fix", "Make the smallest change that removes the cause."),
        step("verify", verify),
        LoopStep { review: true, ..step("review", review) },
    ];
    Loop { description: "Reproduce, fix, verify, and pass a review".to_owned(), steps }
}

impl Settings {
    /// Finds a loop, and returns it with its name as the config spells it.
    pub fn runnable_loop(&self, wanted: &str) -> Result<(&str, &Loop), LoopError> {
        let all = &self.config.loops.named;
        let Some((name, found)) = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))
        else {
            let known = all.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(LoopError::Unknown { name: wanted.to_owned(), known });
        };
        self.check_steps(name, &found.steps)?;
        Ok((name, found))
    }

    /// A warning for each broken loop. Such a loop is refused only when someone starts it.
    pub(crate) fn broken_loops(&self) -> Vec<String> {
        let warning = |(name, found): (&String, &Loop)| {
            let error = self.check_steps(name, &found.steps).err()?;
            Some(format!("{}: {error}.", self.defined_in("loops", name)?.display()))
        };
        self.config.loops.named.iter().filter_map(warning).collect()
    }

    pub(crate) fn check_steps(&self, name: &str, steps: &[LoopStep]) -> Result<(), LoopError> {
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(LoopError::StepCount(name.to_owned()));
        }
        for (index, step) in steps.iter().enumerate() {
            let is_repeat =
                steps[..index].iter().any(|it| it.name.eq_ignore_ascii_case(&step.name));
            if is_repeat || step.name.trim().is_empty() || step.prompt.trim().is_empty() {
                return Err(LoopError::BadStep(name.to_owned()));
            }
            let agent = step.agent.iter().filter(|it| self.agent(it).is_none()).zip(["agent"]);
            let skill = step.skill.iter().filter(|it| self.skill(it).is_none()).zip(["skill"]);
            if let Some((wanted, kind)) = agent.chain(skill).next() {
                let (name, step, wanted) = (name.to_owned(), step.name.clone(), wanted.clone());
                return Err(LoopError::Dangling { name, step, kind, wanted });
            }
        }
        Ok(())
    }
}
