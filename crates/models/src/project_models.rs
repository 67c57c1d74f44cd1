//! The models that one project's settings can name.

use std::sync::Arc;

use async_trait::async_trait;
use porthole_config::Config;
use porthole_llm::{ChatRequest, Model, Reasoning};
use porthole_protocol::{Content, Message, ModelInfo, ModelRef, Reply};
use porthole_tool::{ModelClient, ToolError};

use crate::Result;
use crate::providers::Models;
use crate::variants::variant_reasoning;

/// A model, and how hard it is asked to think.
#[derive(Clone)]
pub struct ModelHandle {
    pub model: Arc<dyn Model>,
    pub reasoning: Reasoning,
}

pub struct ProjectModels {
    pub models: Models,
    pub config: Config,
}

impl ProjectModels {
    pub async fn connect(&self, id: &ModelRef) -> Result<ModelHandle> {
        let model = self.models.model(&self.config, Some(id)).await?;
        let reasoning = variant_reasoning(&self.config, &model.info().id, None, None)?;
        Ok(ModelHandle { model, reasoning })
    }
}

#[async_trait]
impl ModelClient for ProjectModels {
    async fn describe(&self, id: &ModelRef) -> porthole_tool::Result<ModelInfo> {
        Ok(self.connect(id).await.map_err(ToolError::failed)?.model.info().clone())
    }

    async fn ask(
        &self,
        id: &ModelRef,
        role: &str,
        text: &str,
    ) -> porthole_tool::Result<(Reply, Option<f64>)> {
        let ModelHandle { model, reasoning } = self.connect(id).await.map_err(ToolError::failed)?;
        let messages = [Message::User(vec![Content::text(text)])];
        let request = ChatRequest { reasoning, ..ChatRequest::plain(role, &messages) };
        let reply = model.reply(&request, &drop).await.map_err(ToolError::failed)?;
        let cost = model.info().price.map(|price| price.of(reply.usage));
        Ok((reply, cost))
    }
}
