use indexmap::IndexMap;
use porthole_protocol::{Action, Layer, ModelRef, Rule, RuleSource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Permissions;

pub const DEFAULT_AGENT: &str = "build";
/// This agent is always in plan mode.
pub const PLAN_AGENT: &str = "plan";
pub const MANAGE_AGENT: &str = "manage";

const MANAGE_PROMPT: &str = "You organise the project's work, and leave the code to other agents. \
    Read the board and the channels first. Split a goal into cards (kanban) that can each be done \
    and checked alone, each with all that its agent needs to know and the cards that it waits for. \
    Run them when the user agrees, follow them, and post what is decided, done or stuck (insight).";
const EXPLORE_PROMPT: &str = "You answer questions about the code, and change nothing. Search \
    widely, read what matters, and reply briefly, with the path and line of each thing you found.";

/// A primary agent is chosen for a chat, a subagent is started by another agent, and all is both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentMode {
    Primary,
    Subagent,
    #[default]
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Perk {
    Channel,
    Routine,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentConfig {
    /// When to use it.
    pub description: Option<String>,
    /// Its instructions. In a Markdown file, the text after the settings.
    pub prompt: Option<String>,
    pub mode: Option<AgentMode>,
    /// Keeps it out of the picker.
    pub hidden: Option<bool>,
    /// Marks it in the transcript: a CSS colour, such as #e07a5f or teal.
    pub color: Option<String>,
    /// Takes it away.
    pub disable: bool,
    /// As provider/model.
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
    /// How hard its model thinks: low, medium, high, or a name from the model's variants.
    pub variant: Option<String>,
    /// The most replies of the model in one turn.
    #[schemars(range(min = 1))]
    pub steps: Option<u32>,
    #[schemars(range(min = 0))]
    pub temperature: Option<f64>,
    #[schemars(range(min = 0))]
    pub top_p: Option<f64>,
    #[serde(flatten)]
    pub rights: Permissions,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agent {
    pub name: String,
    pub description: String,
    pub prompt: Option<String>,
    pub mode: AgentMode,
    pub hidden: bool,
    pub color: Option<String>,
    pub model: Option<ModelRef>,
    pub variant: Option<String>,
    pub steps: Option<u32>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    /// The agent changes nothing but its plans, whatever the rules say.
    pub read_only: bool,
}

impl Agent {
    fn built_in(name: &str, mode: AgentMode, description: &str, prompt: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            prompt: prompt.map(str::to_owned),
            mode,
            ..Self::default()
        }
    }

    fn configured(self, config: &AgentConfig) -> Self {
        Self {
            description: config.description.clone().unwrap_or(self.description),
            prompt: config.prompt.clone().or(self.prompt),
            mode: config.mode.unwrap_or(self.mode),
            hidden: config.hidden.unwrap_or(self.hidden),
            color: config.color.clone(),
            model: config.model.clone(),
            variant: config.variant.clone(),
            steps: config.steps,
            temperature: config.temperature,
            top_p: config.top_p,
            ..self
        }
    }
}

fn built_in_agents() -> [Agent; 5] {
    use AgentMode::{Primary, Subagent};
    let plan = Agent::built_in(PLAN_AGENT, Primary, "Studies the code and writes a plan", None);
    let explore =
        Agent::built_in("explore", Subagent, "Finds things in the code", Some(EXPLORE_PROMPT));
    [
        Agent::built_in(DEFAULT_AGENT, Primary, "Changes code and checks the result", None),
        Agent { read_only: true, ..plan },
        Agent::built_in(
            MANAGE_AGENT,
            Primary,
            "Splits work into tasks and tracks them",
            Some(MANAGE_PROMPT),
        ),
        Agent::built_in("general", Subagent, "Does one task of several steps", None),
        Agent { read_only: true, ..explore },
    ]
}

pub(crate) fn is_built_in(name: &str) -> bool {
    built_in_agents().iter().any(|agent| agent.name == name)
}

/// Unlike `plan`, `explore` writes no plans either.
pub(crate) fn built_in_rules() -> Vec<Rule> {
    let agent = Some("explore".to_owned());
    let source =
        RuleSource { layer: Layer::BuiltIn, file: None, line: None, agent, tighten_only: false };
    vec![Rule { key: "edit".to_owned(), pattern: "*".to_owned(), action: Action::Deny, source }]
}

/// The built-in agents first, then the others in the order that they were found.
pub(crate) fn all_agents(configs: &IndexMap<String, AgentConfig>) -> Vec<Agent> {
    let mut agents: IndexMap<String, Agent> =
        built_in_agents().into_iter().map(|agent| (agent.name.clone(), agent)).collect();
    for (name, config) in configs {
        let new = || Agent { name: name.clone(), ..Agent::default() };
        let agent = agents.get(name).cloned().unwrap_or_else(new);
        agents.insert(name.clone(), agent.configured(config));
    }
    let disabled = |agent: &Agent| configs.get(&agent.name).is_some_and(|config| config.disable);
    agents.into_values().filter(|agent| !disabled(agent)).collect()
}
