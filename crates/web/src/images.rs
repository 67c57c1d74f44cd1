//! `image_generation`, through ToothFairyAI or OpenAI's images endpoint.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use porthole_protocol::{Access, Label, View};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError};
use porthole_workspace::FileWrite;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::WebError;
use crate::http::{download, json_of, request_service};
use crate::toothfairy::{ToothFairy, plain_name};

const FOLDER: &str = "images";
const TIMEOUT: Duration = Duration::from_secs(300);

pub enum ImageProvider {
    ToothFairy { workspace: ToothFairy, model: String },
    OpenAi { base_url: String, key: Option<String>, model: String },
}

/// Finding a key can open the keyring, so that waits until a picture is wanted.
#[async_trait]
pub trait FindImageProvider: Send + Sync {
    async fn find(&self) -> Result<ImageProvider>;
}

pub struct ImageGeneration(pub Arc<dyn FindImageProvider>);

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    prompt: String,
    /// For the file
    name: Option<String>,
}

impl Tool for ImageGeneration {
    type Args = Args;
    type Prepared = (String, PathBuf);

    const SPEC: Spec<'static> = Spec::new(
        "image_generation",
        "Have a model draw a picture, and save it as a PNG in images/.",
    );

    async fn prepare(
        &self,
        Args { prompt, name }: Args,
        cx: &PrepareContext,
    ) -> Result<Plan<Self::Prepared>> {
        if prompt.trim().is_empty() {
            return Err(ToolError::invalid("Say in the prompt what to draw."));
        }
        let path = free_path(name.as_deref().unwrap_or(&prompt), cx).await?;
        let label = Label::new("Drawing", "Drew", cx.display(&path));
        let preview = View::Code { language: "text".to_owned(), code: prompt.clone() };
        let service = Self::SPEC.access("");
        let write = Access::Write { path: path.clone() };
        Ok(Plan::new((prompt, path), label).needs(service).needs(write).preview(preview))
    }

    async fn run(&self, (prompt, path): Self::Prepared, cx: &RunContext) -> Result<Output> {
        let provider = self.0.find().await?;
        let generating = cx.cancelled().run_until_cancelled(provider.generate(&prompt));
        let bytes = generating.await.ok_or(ToolError::Cancelled)??;
        let png = cx.cancelled().run_until_cancelled(porthole_decode::to_png(bytes)).await;
        let png = png.ok_or(ToolError::Cancelled)?;
        let png = png.map_err(|error| WebError::NoPicture(error.to_string()))?;

        let text = format!("Saved as {}. Read it to see it.", cx.display(&path));
        let image = cx.ports().pictures.keep(png.clone(), "image/png").await?;
        let write = FileWrite { path, content: Some(png), expected: None, moved_from: None };
        cx.workspace().write(vec![write]).await?;
        Ok(Output::text(text).view(View::Image { image }))
    }
}

impl ImageProvider {
    async fn generate(&self, prompt: &str) -> std::result::Result<Vec<u8>, WebError> {
        let (url, header, body) = match self {
            Self::ToothFairy { workspace, model } => {
                let id = &workspace.workspace;
                let body = json!({ "prompt": prompt, "model": model, "num_outputs": 1, "workspaceid": id });
                let header = Some(("x-api-key", workspace.key.clone()));
                (workspace.url("media/image_generation")?, header, body)
            }
            Self::OpenAi { base_url, key, model } => {
                let address = format!("{}/images/generations", base_url.trim_end_matches('/'));
                let url = Url::parse(&address).map_err(|_| WebError::BadUrl(address))?;
                let header = key.as_ref().map(|key| ("authorization", format!("Bearer {key}")));
                (url, header, json!({ "prompt": prompt, "model": model, "n": 1 }))
            }
        };
        let shape = |client: reqwest::Client, url| {
            let request = client.post(url).timeout(TIMEOUT).json(&body);
            header.into_iter().fold(request, |request, (name, value)| request.header(name, value))
        };
        picture_in(&json_of(&url, &request_service(&url, shape).await?)?, &url).await
    }
}

async fn picture_in(answer: &Value, service: &Url) -> std::result::Result<Vec<u8>, WebError> {
    let first = &answer["data"][0];
    if let Some(encoded) = first["b64_json"].as_str() {
        return BASE64_STANDARD.decode(encoded).map_err(|it| WebError::NoPicture(it.to_string()));
    }
    let address = first["url"].as_str().or(answer["contents"][0].as_str());
    let url = address.and_then(|address| Url::parse(address).ok());
    download(&url.ok_or(WebError::NoPicture("its answer names none".to_owned()))?, service).await
}

async fn free_path(words: &str, cx: &PrepareContext) -> Result<PathBuf> {
    let name = plain_name(words.trim_end_matches(".png")).replace('_', "-");
    let name = if name.is_empty() { "picture" } else { name.trim_end_matches('-') };
    let mut path = cx.resolve(&format!("{FOLDER}/{name}.png")).await?;
    let mut number = 1;
    while cx.stat(&path).await?.is_some() {
        number += 1;
        path = cx.resolve(&format!("{FOLDER}/{name}-{number}.png")).await?;
    }
    Ok(path)
}
