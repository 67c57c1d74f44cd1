//! What is cached of a ToothFairyAI workspace, and the tools that follow from it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use porthole_config::{Config, ToothFairyConfig, markdown_file};
use porthole_protocol::request::SyncWorkspace;
use porthole_protocol::{ErrorCode, Failure, Handle, ModelRef, Synced, failure};
use porthole_script::TfTooling;
use porthole_tool::{Registry, ToolError};
use porthole_web::toothfairy::{Function, FunctionTool, ToothFairy, plain_name};
use porthole_web::{FindImageProvider, ImageGeneration, ImageProvider};
use porthole_workspace::blocking;
use serde_json::{Map, Value, json};

use crate::Result;
use crate::providers::Models;

const DEFAULT_IMAGE_MODEL: &str = "mystica_sd";

/// A file's place in the synced folder, and its text.
type Definition = (String, String);

impl Handle<Models> for SyncWorkspace {
    async fn handle(self, models: &Models) -> Result<Synced> {
        let workspace = models.toothfairy(&models.user_config().await?).await?;
        let fetched = tokio::try_join!(workspace.functions(), workspace.agents());
        let (mut functions, agents) = fetched.map_err(failure(ErrorCode::Unreachable))?;
        let mut names = HashSet::new();
        functions.retain(|function| names.insert(function.name.clone()));
        let agents: Vec<Definition> = agents.iter().filter_map(agent).collect();
        let skills: Vec<Definition> = functions.iter().filter_map(skill).collect();
        let synced = Synced { tools: functions.len(), agents: agents.len(), skills: skills.len() };

        let (folder, catalogue) = (models.dirs.synced(), models.catalogue_file());
        let writing = move || {
            replace_folder(&folder, [agents, skills].concat())?;
            std::fs::write(catalogue, json!(functions).to_string())
        };
        blocking(writing).await.map_err(failure(ErrorCode::Storage))?;
        Ok(synced)
    }
}

impl Models {
    pub async fn add_provider_tools(&self, config: &Config, tools: &mut Registry) {
        let has_workspace = config.toothfairyai.workspace_id.is_some();
        let default = has_workspace.then(|| ModelRef {
            provider: ToothFairyConfig::PROVIDER.to_owned(),
            model: DEFAULT_IMAGE_MODEL.to_owned(),
        });
        if let Some(model) = config.image_generation.model.clone().or(default) {
            let (models, config) = (self.clone(), config.clone());
            tools.add(ImageGeneration(Arc::new(ConfiguredImageModel { models, config, model })));
        }
        if has_workspace && let Ok(cached) = tokio::fs::read(self.catalogue_file()).await {
            let functions: Vec<Function> = serde_json::from_slice(&cached).unwrap_or_default();
            let listing = Value::from_iter(functions.iter().map(listed)).to_string();
            functions.into_iter().for_each(|function| tools.add(FunctionTool::new(function)));
            tools.add(TfTooling(listing));
        }
    }

    /// A tool's headers can hold a key, so it lies where no tool or command can read it.
    fn catalogue_file(&self) -> PathBuf {
        self.dirs.keys_folder().join("toothfairyai-tools.json")
    }

    async fn toothfairy(&self, config: &Config) -> Result<ToothFairy> {
        let endpoint = self.connection(config, ToothFairyConfig::PROVIDER).await?.endpoint;
        let workspace = endpoint.workspace().map(str::to_owned);
        let (Some(key), Some(workspace)) = (endpoint.key, workspace) else {
            let message = "Set toothfairyai.workspace_id in your config, and add its key with \
                           `porthole auth login toothfairyai`";
            return Err(Failure::new(ErrorCode::Config, message));
        };
        Ok(ToothFairy { api: config.toothfairyai.api(), key, workspace })
    }
}

struct ConfiguredImageModel {
    models: Models,
    config: Config,
    model: ModelRef,
}

#[async_trait]
impl FindImageProvider for ConfiguredImageModel {
    async fn find(&self) -> porthole_tool::Result<ImageProvider> {
        let Self { models, config, model: ModelRef { provider, model } } = self;
        let model = model.clone();
        if provider == ToothFairyConfig::PROVIDER {
            let workspace = models.toothfairy(config).await.map_err(ToolError::failed)?;
            return Ok(ImageProvider::ToothFairy { workspace, model });
        }
        let endpoint =
            models.connection(config, provider).await.map_err(ToolError::failed)?.endpoint;
        Ok(ImageProvider::OpenAi { base_url: endpoint.base_url, key: endpoint.key, model })
    }
}

fn listed(Function { name, description, kind, parameters, .. }: &Function) -> Value {
    json!({ "name": name, "type": kind, "description": description, "parameters": parameters })
}

/// The prefix keeps it from taking the place of a built-in agent.
fn agent(item: &Value) -> Option<Definition> {
    let text = |field: &str| item[field].as_str().map(str::trim).filter(|text| !text.is_empty());
    let label = text("label")?;
    let name = Some(plain_name(label).replace('_', "-")).filter(|name| !name.is_empty())?;
    let prompt: Vec<&str> =
        [text("interpolationString"), text("goals")].into_iter().flatten().collect();
    let file = described(text("description").unwrap_or(label), &prompt.join("\n\n"));
    Some((format!("agent/tf-{name}.md"), file))
}

fn skill(function: &Function) -> Option<Definition> {
    let Function { name, description, script, .. } = function;
    let place = format!("skill/tf-{}/SKILL.md", name.replace('_', "-"));
    (!script.is_empty()).then(|| (place, described(description, script)))
}

fn described(description: &str, body: &str) -> String {
    markdown_file(&Map::from_iter([("description".to_owned(), description.into())]), body)
}

/// The new folder is written beside the old one first, so that a full disk leaves the old one.
fn replace_folder(folder: &Path, files: Vec<Definition>) -> std::io::Result<()> {
    let draft = folder.with_extension("new");
    _ = std::fs::remove_dir_all(&draft);
    std::fs::create_dir_all(&draft)?;
    for (place, text) in files {
        let path = draft.join(place);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(path, text)?;
    }
    _ = std::fs::remove_dir_all(folder);
    std::fs::rename(draft, folder)
}
