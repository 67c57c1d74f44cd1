use std::fmt;

use indexmap::IndexMap;
use porthole_protocol::{Effort, Price, WireProtocol};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProviderConfig {
    /// What the model picker calls it.
    pub name: Option<String>,
    /// The API that it speaks. A server of your own is taken to speak openai-chat.
    pub protocol: Option<WireProtocol>,
    pub options: ProviderOptions,
    /// The options as the user's own config has them, before any project's.
    #[serde(skip)]
    pub user_options: ProviderOptions,
    /// What its models can do, where the server does not say.
    pub models: IndexMap<String, ModelConfig>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProviderOptions {
    /// Such as http://127.0.0.1:8080/v1.
    #[serde(rename = "baseURL")]
    pub base_url: Option<String>,
    /// Best written as {env:NAME} or {file:PATH}.
    #[serde(rename = "apiKey")]
    pub api_key: Option<String>,
    /// Sent with every request.
    pub headers: IndexMap<String, String>,
    /// For azure: the resource's name.
    #[serde(rename = "resourceName")]
    pub resource_name: Option<String>,
    /// For amazon-bedrock, such as eu-west-1.
    pub region: Option<String>,
    /// For amazon-bedrock: the profile of the AWS CLI that signs in.
    pub profile: Option<String>,
    /// For google-vertex: the project's id.
    pub project: Option<String>,
    /// For google-vertex, such as global or europe-west1.
    pub location: Option<String>,
    /// For chatgpt: the server that signs you in, in place of OpenAI's.
    pub issuer: Option<String>,
}

/// The public catalogue of models' context windows, vision and prices.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CatalogueConfig {
    /// It is fetched once a day while you use a hosted provider.
    pub enabled: bool,
    /// A mirror of https://models.dev/api.json.
    pub url: Option<String>,
}

impl Default for CatalogueConfig {
    fn default() -> Self {
        Self { enabled: true, url: None }
    }
}

/// Leaves out the API key and the headers, which must reach no log.
impl fmt::Debug for ProviderOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProviderOptions").field("base_url", &self.base_url).finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelConfig {
    /// The server's name for it, if that is another.
    pub id: Option<String>,
    /// A label for people who read the config.
    pub name: Option<String>,
    pub limit: Limit,
    pub modalities: Option<Modalities>,
    pub cost: Option<Cost>,
    /// What holds where no variant is chosen.
    pub options: ModelOptions,
    /// Other options, each under a name for --variant and the model picker.
    pub variants: IndexMap<String, ModelOptions>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelOptions {
    pub reasoning_effort: Option<Effort>,
    pub thinking: Thinking,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Thinking {
    /// For models of the anthropic protocol that take a budget and no effort.
    #[schemars(range(min = 1024))]
    pub budget_tokens: Option<u32>,
}

/// In tokens.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limit {
    /// The context window.
    #[schemars(range(min = 1))]
    pub context: Option<u32>,
    /// The longest reply.
    #[schemars(range(min = 1))]
    pub output: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Modalities {
    /// With "image" in it, the model is shown screenshots and pictures.
    pub input: Vec<String>,
    pub output: Vec<String>,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cost {
    #[schemars(range(min = 0))]
    pub input: f64,
    #[schemars(range(min = 0))]
    pub output: f64,
    /// The same as input, unless it is given.
    #[schemars(range(min = 0))]
    pub cache_read: Option<f64>,
    /// The same as input, unless it is given.
    #[schemars(range(min = 0))]
    pub cache_write: Option<f64>,
}

impl ProviderConfig {
    /// Finds a model by its name in the config, or by the server's name for it.
    pub fn model(&self, name: &str) -> Option<&ModelConfig> {
        let by_id = || self.models.values().find(|model| model.id.as_deref() == Some(name));
        self.models.get(name).or_else(by_id)
    }
}

impl ModelConfig {
    /// `None` where the config does not say.
    pub fn vision(&self) -> Option<bool> {
        let input = &self.modalities.as_ref()?.input;
        Some(input.iter().any(|kind| kind.trim().eq_ignore_ascii_case("image")))
    }

    pub fn price(&self) -> Option<Price> {
        self.cost.map(|cost| Price {
            input: cost.input,
            output: cost.output,
            cache_read: cost.cache_read.unwrap_or(cost.input),
            cache_write: cost.cache_write.unwrap_or(cost.input),
            long_prompt: None,
        })
    }
}
