use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

/// How voice mode hears and speaks.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VoiceConfig {
    /// The language that you speak, as a code such as en or de, or auto.
    pub language: String,
    /// The size of the Whisper model. A larger one hears better, and takes longer.
    pub whisper: WhisperSize,
    /// The name of a Piper voice.
    pub voice: String,
    /// An OpenAI-compatible service in place of both models. Your speech is sent to it.
    pub endpoint: Option<VoiceEndpoint>,
}

impl Default for VoiceConfig {
    fn default() -> Self {
        Self {
            language: "en".to_owned(),
            whisper: WhisperSize::Base,
            voice: "en_US-ljspeech-medium".to_owned(),
            endpoint: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WhisperSize {
    Tiny,
    Base,
    Small,
}

impl WhisperSize {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tiny => "tiny",
            Self::Base => "base",
            Self::Small => "small",
        }
    }
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VoiceEndpoint {
    /// Such as https://api.openai.com/v1.
    #[serde(rename = "baseURL")]
    pub base_url: String,
    /// Best written as {env:NAME} or {file:PATH}.
    #[serde(rename = "apiKey")]
    pub api_key: Option<String>,
    pub transcription_model: String,
    pub speech_model: String,
    pub voice: String,
}

impl Default for VoiceEndpoint {
    fn default() -> Self {
        Self {
            base_url: String::new(),
            api_key: None,
            transcription_model: "whisper-1".to_owned(),
            speech_model: "tts-1".to_owned(),
            voice: "alloy".to_owned(),
        }
    }
}

/// Leaves out the API key, which must reach no log.
impl fmt::Debug for VoiceEndpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VoiceEndpoint").field("base_url", &self.base_url).finish_non_exhaustive()
    }
}
