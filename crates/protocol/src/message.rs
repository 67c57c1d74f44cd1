use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{BlobId, CallId, ModelRef, Usage};

/// One item of the model's context.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Vec<Content>),
    Assistant(Reply),
    /// Follows the reply that made the call, in the order of that reply's calls.
    Result {
        call: CallId,
        content: Vec<Content>,
        failed: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Content {
    Text { text: String },
    Image { image: Image },
}

impl Content {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub blob: BlobId,
    pub media_type: String,
}

/// What a model said in one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub model: ModelRef,
    pub parts: Vec<Part>,
    pub finish: Finish,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Part {
    Text {
        text: String,
        /// OpenAI's mark for a preamble or a final answer, which has to go back with the text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        phase: Option<String>,
    },
    Reasoning {
        text: String,
        /// A signature or encrypted state, in the protocol's own shape. Like the text, it goes
        /// back only to the model that wrote it.
        #[serde(rename = "seal")]
        #[ts(type = "unknown")]
        signature: Option<serde_json::Value>,
    },
    Call {
        call: ToolCall,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub id: CallId,
    pub name: String,
    /// The arguments as the model wrote them, valid JSON or not.
    pub arguments: String,
    /// The provider's `extra_content`, which goes back only to the model that wrote it.
    #[ts(type = "unknown")]
    pub extra: Option<serde_json::Value>,
    /// The server's own id, where `id` replaced it. It goes back to the model that wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub server_id: Option<String>,
}

impl ToolCall {
    pub fn new(id: CallId, name: String, arguments: String) -> Self {
        Self { id, name, arguments, extra: None, server_id: None }
    }
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into(), phase: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Complete,
    /// The token limit cut the reply short.
    Length,
    /// The user stopped the turn while the reply was streaming.
    Stopped,
}

impl Reply {
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::Call { call } => Some(call),
            _ => None,
        })
    }

    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolOffer {
    pub name: String,
    pub description: String,
    /// A JSON Schema with no references.
    pub parameters: serde_json::Value,
    /// The search that loaded it. A protocol may add the tool there, and so keep the prompt's cache.
    pub loaded_by: Option<CallId>,
}
