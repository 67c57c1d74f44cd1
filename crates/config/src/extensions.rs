//! The sections that add commands, other agents and a search engine.

use std::path::PathBuf;

use porthole_protocol::ModelRef;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Definition;

/// A prompt that `/NAME` stands for.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct CommandConfig {
    /// $ARGUMENTS is all that follows the name, and $1 to $9 are its words.
    pub template: String,
    #[serde(default)]
    pub description: String,
    /// The model for its turn, as provider/model.
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
    /// The agent for its turn, or the subagent that it is handed to.
    #[serde(default)]
    pub agent: Option<String>,
}

impl CommandConfig {
    pub(crate) fn definition(&self, name: &str) -> Definition {
        let Self { template, description, model, agent } = self.clone();
        Definition {
            name: name.to_owned(),
            description,
            path: PathBuf::new(),
            body: template,
            is_manual: false,
            model,
            agent,
        }
    }
}

/// Another agent's command line.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct DelegateConfig {
    /// The program and its flags. The prompt is added as the last argument.
    pub command: Vec<String>,
}

/// Where the websearch tool looks.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchConfig {
    pub engine: porthole_protocol::SearchKind,
    /// The address of your SearXNG.
    pub url: Option<String>,
    /// For Brave and Exa.
    pub api_key: Option<String>,
}
