//! The sections for ToothFairyAI and for making images.

use porthole_protocol::ModelRef;
use schemars::JsonSchema;
use serde::Deserialize;

/// Your ToothFairyAI workspace. Its key is that of the provider toothfairyai.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToothFairyConfig {
    pub workspace_id: Option<String>,
    /// Where the workspace lives, if not in the default region.
    pub region: Option<Region>,
    /// In place of the region's host for tools, agents and images.
    pub api_url: Option<String>,
    /// In place of the region's host for the list of models.
    pub ai_url: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    Au,
    Eu,
    Us,
}

impl ToothFairyConfig {
    pub const PROVIDER: &str = "toothfairyai";

    pub fn api(&self) -> String {
        self.api_url.clone().unwrap_or_else(|| self.host("api"))
    }

    pub fn ai(&self) -> String {
        self.ai_url.clone().unwrap_or_else(|| self.host("ai"))
    }

    pub fn chat(&self) -> String {
        self.host("ais")
    }

    fn host(&self, service: &str) -> String {
        let region = match self.region {
            Some(Region::Eu) => ".eu",
            Some(Region::Us) => ".us",
            Some(Region::Au) | None => "",
        };
        format!("https://{service}{region}.toothfairyai.com")
    }
}

/// What the image_generation tool draws with.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImageConfig {
    /// As provider/model. The provider is toothfairyai, or one with OpenAI's images endpoint.
    #[schemars(with = "Option<String>")]
    pub model: Option<ModelRef>,
}
