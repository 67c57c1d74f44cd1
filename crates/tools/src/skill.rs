//! Instructions that are listed by name, and loaded when a task calls for them.

use std::path::PathBuf;

use porthole_protocol::{Effect, Label, NamedItem};
use porthole_tool::{
    Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind, ToolRisk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::listing;

/// A skill, or a convention guide.
pub struct Guide {
    pub listed: NamedItem,
    pub folder: PathBuf,
    pub body: String,
}

pub struct Skill {
    skills: Vec<Guide>,
    description: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    name: String,
}

impl Skill {
    pub fn new(skills: Vec<Guide>) -> Self {
        let listed: Vec<NamedItem> = skills.iter().map(|skill| skill.listed.clone()).collect();
        let list = if listed.is_empty() { " none yet.".to_owned() } else { listing(&listed) };
        let description =
            format!("Load a skill's instructions before a task that it covers. Skills:{list}");
        Self { skills, description }
    }
}

impl Tool for Skill {
    type Args = Args;
    type Prepared = String;

    const SPEC: Spec<'static> = Spec::new("skill", "")
        .always_loaded()
        .kind(ToolKind::Guide)
        .risk(ToolRisk::Internal)
        .modes(Spec::ALL_MODES);

    fn spec(&self) -> Spec<'_> {
        Spec { description: &self.description, ..Self::SPEC }
    }

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<String>> {
        let wanted = args.name.trim().trim_start_matches('/');
        let found = self.skills.iter().find(|skill| skill.listed.name.eq_ignore_ascii_case(wanted));
        let Guide { listed, folder, body } = found.ok_or_else(|| {
            ToolError::invalid(format!("There is no skill {wanted:?}. {}", self.description))
        })?;
        let text = format!("{body}\n\n(Paths in this skill start at {}.)", folder.display());
        let access = Self::SPEC.access(&listed.name);
        let label = Label::new("Loading the skill", "Loaded the skill", &listed.name);
        Ok(Plan::new(text, label).needs(access).overlapping())
    }

    async fn run(&self, text: String, _: &RunContext) -> Result<Output> {
        Ok(Output::text(&text).effect(Effect::Instructed { text }))
    }
}
