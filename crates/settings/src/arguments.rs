//! What the tools `agent`, `skill_manage`, `loop` and `config` take.

use porthole_protocol::{ConfigEntryKind, LoopStep};
use porthole_tool::{Spec, ToolRisk};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The built-in tools of this crate.
pub const SPECS: &[Spec<'static>] =
    &[AgentFields::SPEC, SkillFields::SPEC, LoopFields::SPEC, ConfigArgs::SPEC];

pub trait Arguments: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const KIND: ConfigEntryKind;
    const SPEC: Spec<'static>;

    /// The action, the name that it is about, and the fields that were given.
    fn parts(self) -> (Action, Option<String>, Value);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    List,
    Describe,
    Read,
    Create,
    Update,
    Delete,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EntryAction {
    List,
    Read,
    Create,
    Update,
    Delete,
}

#[derive(Deserialize, JsonSchema)]
pub struct EntryArgs<Fields> {
    action: EntryAction,
    name: Option<String>,
    #[serde(flatten)]
    fields: Fields,
}

pub trait Fields: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const KIND: ConfigEntryKind;
    const SPEC: Spec<'static>;
}

impl<F: Fields> Arguments for EntryArgs<F> {
    const KIND: ConfigEntryKind = F::KIND;
    const SPEC: Spec<'static> = F::SPEC;

    fn parts(self) -> (Action, Option<String>, Value) {
        let action = match self.action {
            EntryAction::List => Action::List,
            EntryAction::Read => Action::Read,
            EntryAction::Create => Action::Create,
            EntryAction::Update => Action::Update,
            EntryAction::Delete => Action::Delete,
        };
        let mut given = json!(self.fields);
        given.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        (action, self.name, given)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AgentFields {
    /// When to use it
    description: Option<String>,
    mode: Option<porthole_config::AgentMode>,
    /// As provider/model; by default the chat's
    model: Option<String>,
    hidden: Option<bool>,
    color: Option<String>,
    steps: Option<u32>,
    /// Rules, as in the config
    permission: Option<Map<String, Value>>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    variant: Option<String>,
    /// Its instructions
    prompt: Option<String>,
}

impl Fields for AgentFields {
    const KIND: ConfigEntryKind = ConfigEntryKind::Agent;
    const SPEC: Spec<'static> = Spec::new(
        "agent",
        "Manage the project's agents. An update changes only the fields that you give.",
    )
    .risk(ToolRisk::Internal);
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SkillFields {
    /// When to load it
    description: Option<String>,
    /// Its instructions, in Markdown
    content: Option<String>,
}

impl Fields for SkillFields {
    const KIND: ConfigEntryKind = ConfigEntryKind::Skill;
    const SPEC: Spec<'static> = Spec::new(
        "skill_manage",
        "Manage the project's skills. A new one can be loaded from your next reply on.",
    )
    .key("skill")
    .risk(ToolRisk::Internal);
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LoopFields {
    description: Option<String>,
    /// All of them, in order
    steps: Option<Vec<LoopStep>>,
}

impl Fields for LoopFields {
    const KIND: ConfigEntryKind = ConfigEntryKind::Loop;
    const SPEC: Spec<'static> = Spec::new(
        "loop",
        "Manage the project's loops: workflows of several steps, which the user starts.",
    )
    .risk(ToolRisk::Internal);
}

#[derive(Deserialize, JsonSchema)]
pub struct ConfigArgs {
    action: ConfigAction,
    /// A top-level key of porthole.json
    section: Option<String>,
    /// Objects are merged, a null removes its key, and all else is replaced
    value: Option<Value>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ConfigAction {
    Describe,
    Read,
    Update,
    Delete,
}

impl Arguments for ConfigArgs {
    const KIND: ConfigEntryKind = ConfigEntryKind::Section;
    const SPEC: Spec<'static> = Spec::new(
        "config",
        "Porthole's settings for this project. describe lists the sections, or gives \
         one's schema. The user is asked about every change.",
    )
    .key("tfcode_config")
    .risk(ToolRisk::Internal)
    .aliases(&["tfcode_config"]);

    fn parts(self) -> (Action, Option<String>, Value) {
        let action = match self.action {
            ConfigAction::Describe if self.section.is_none() => Action::List,
            ConfigAction::Describe => Action::Describe,
            ConfigAction::Read => Action::Read,
            ConfigAction::Update => Action::Update,
            ConfigAction::Delete => Action::Delete,
        };
        // Where a schema names no type, models often send an object as its JSON text.
        let value = self.value.unwrap_or_default();
        let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        (action, self.section, inner.filter(|it| it.is_object() || it.is_array()).unwrap_or(value))
    }
}
