use std::sync::Arc;

use porthole_config::{Config, ProviderOptions};
use porthole_llm::Endpoint;
use porthole_models::{CHATGPT, Connection, origin};
use porthole_protocol::request::{
    ConnectProvider, DisconnectProvider, FinishSignIn, GetDefaults, ListProviders, ProviderAccount,
    SetDefaults, SetModelAbilities,
};
use porthole_protocol::{
    ErrorCode, Handle, KeySource, ModelInfo, Provider, ProviderState, UserDefaults, bad_request,
    failure,
};
use porthole_text::non_blank;
use porthole_workspace::blocking;
use serde_json::{Value, json};

use crate::{Result, SettingsEditor};

const WORKSPACE_HEADER: &str = "anthropic-workspace-id";
/// The system prompt and the tools alone would fill a smaller window.
const MIN_WINDOW: u32 = 4096;

impl Handle<SettingsEditor> for ListProviders {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<Provider>> {
        let settings = editor.projects.settings(self.project.as_deref()).await?;
        let mut providers = editor.models.providers(&settings.config).await;
        providers.extend(editor.guests().provider(&settings.config));
        Ok(providers)
    }
}

impl Handle<SettingsEditor> for ConnectProvider {
    async fn handle(self, editor: &SettingsEditor) -> Result<Provider> {
        let id = provider_id(&self.id)?;
        if id == CHATGPT {
            return Err(bad_request(
                "ChatGPT takes a sign-in. An API key is for the provider openai",
            ));
        }
        let (key, base_url) =
            (non_blank(&self.key).map(str::to_owned), non_blank(&self.base_url).map(str::to_owned));
        let mut config = editor.projects.settings(None).await?.config;
        let is_new = !config.provider.contains_key(&id);
        if let Some(url) = &base_url
            && let Ok(before) = editor.models.connection(&config, &id).await
        {
            refuse_moving_keys(&before, url, key.is_some())?;
        }
        let provider = config.provider.entry(id.clone()).or_default();
        let options = &mut provider.options;
        if key.is_some() && options.api_key.as_ref().is_some_and(|key| !key.is_empty()) {
            return Err(bad_request(format!(
                "The config sets provider.{id}.options.apiKey, which would win over a saved key. \
                 Change or remove it there"
            )));
        }
        options.base_url = base_url.clone().or(options.base_url.take());
        let account = apply_account(&id, &self.account.unwrap_or_default(), options)?;
        provider.user_options = options.clone();
        let mut connection = editor.models.connection(&config, &id).await?;
        if key.is_some() {
            (connection.endpoint.key, connection.endpoint.tokens) = (key.clone(), None);
        }

        let models = connection.test().await?;
        // A cloud's sign-in is used only where the config names the cloud.
        if is_new && key.is_none() && connection.endpoint.tokens.is_some() {
            editor.set_config(&["provider", &id], json!({}))?;
        }
        if let Some(key) = key {
            let (keys, id) = (Arc::clone(&editor.projects.keys), id.clone());
            let server = origin(&connection.endpoint.base_url);
            // In this order, no failure leaves a key noted for another's server.
            let save = move || {
                keys.remove(&id)?;
                keys.set_server(&id, &server)?;
                keys.set(&id, &key)
            };
            blocking(save).await.map_err(failure(ErrorCode::Storage))?;
        }
        if let Some(url) = base_url {
            editor.set_config(&["provider", &id, "options", "baseURL"], url.into())?;
        }
        for (keys, value) in account {
            editor.set_config(&[&["provider", &id, "options"], keys].concat(), value.into())?;
        }
        editor.connected(&config, &id, models).await
    }
}

impl Handle<SettingsEditor> for FinishSignIn {
    async fn handle(self, editor: &SettingsEditor) -> Result<Option<Provider>> {
        if !editor.models.finish_sign_in().await? {
            return Ok(None);
        }
        let config = editor.projects.settings(None).await?.config;
        let models = editor.models.connection(&config, CHATGPT).await?.test().await?;
        editor.connected(&config, CHATGPT, models).await.map(Some)
    }
}

impl SettingsEditor {
    async fn connected(
        &self,
        config: &Config,
        id: &str,
        models: Vec<ModelInfo>,
    ) -> Result<Provider> {
        if let Some(first) = models.first().filter(|_| config.model.is_none()) {
            self.set_config(&["model"], first.id.to_string().into())?;
        }
        Ok(self.models.connection(config, id).await?.summary(ProviderState::Ready, models))
    }
}

impl Handle<SettingsEditor> for SetModelAbilities {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        if self.context.is_some_and(|context| context < MIN_WINDOW) {
            return Err(bad_request(format!("A context window has at least {MIN_WINDOW} tokens")));
        }
        let config = editor.projects.settings(None).await?.config;
        let (provider, name) = (self.model.provider.as_str(), self.model.model.as_str());
        // The config may have the model under a name of its own.
        let mut models = config.provider.get(provider).into_iter().flat_map(|it| &it.models);
        let entry = models.find(|(key, model)| model.id.as_ref().unwrap_or(key) == name);
        let is_reset = self.context.is_none() && self.vision.is_none();
        if entry.is_none() && is_reset {
            return Ok(());
        }
        let key = entry.map_or(name, |(key, _)| key);
        let set = |keys: &[&str], value: Value| {
            editor.set_config(&[&["provider", provider, "models", key], keys].concat(), value)
        };
        if self.context.is_some() || is_reset {
            set(&["limit", "context"], self.context.into())?;
        }
        match self.vision {
            Some(true) => set(&["modalities", "input"], json!(["text", "image"])),
            Some(false) => set(&["modalities", "input"], json!(["text"])),
            None if is_reset => set(&["modalities"], Value::Null),
            None => Ok(()),
        }
    }
}

impl Handle<SettingsEditor> for DisconnectProvider {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        if self.id == CHATGPT {
            return editor.models.sign_out().await;
        }
        let keys = Arc::clone(&editor.projects.keys);
        blocking(move || keys.remove(&self.id)).await.map_err(failure(ErrorCode::Storage))?;
        Ok(())
    }
}

impl Handle<SettingsEditor> for GetDefaults {
    async fn handle(self, editor: &SettingsEditor) -> Result<UserDefaults> {
        let config = editor.projects.settings(None).await?.config;
        Ok(UserDefaults { model: config.model, preset: config.approval })
    }
}

impl Handle<SettingsEditor> for SetDefaults {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        if let Some(model) = self.model {
            editor.set_config(&["model"], model.to_string().into())?;
        }
        if let Some(preset) = self.preset {
            editor.set_config(&["approval"], preset.name().into())?;
        }
        if let Some(tray) = self.tray {
            editor.set_config(&["tray"], tray.into())?;
        }
        Ok(())
    }
}

/// Puts the account's parts in the options, and gives each with its keys under `options`.
fn apply_account(
    id: &str,
    account: &ProviderAccount,
    options: &mut ProviderOptions,
) -> Result<Vec<(&'static [&'static str], String)>> {
    let ProviderAccount { resource, region, profile, project, workspace } = account;
    let parts = [
        ("resource", resource),
        ("region", region),
        ("profile", profile),
        ("project", project),
        ("workspace", workspace),
    ];
    let mut applied = Vec::new();
    for (part, value) in parts {
        let Some(mut value) = non_blank(value).map(str::to_owned) else { continue };
        let (keys, option): (&[&str], _) = match (id, part) {
            ("azure", "resource") => {
                value = resource_name(&value);
                (&["resourceName"], &mut options.resource_name)
            }
            ("amazon-bedrock", "region") => (&["region"], &mut options.region),
            ("amazon-bedrock", "profile") => (&["profile"], &mut options.profile),
            ("google-vertex", "region") => (&["location"], &mut options.location),
            ("google-vertex", "project") => (&["project"], &mut options.project),
            ("anthropic", "workspace") => {
                options.headers.insert(WORKSPACE_HEADER.to_owned(), value.clone());
                applied.push((&["headers", WORKSPACE_HEADER][..], value));
                continue;
            }
            _ => return Err(bad_request(format!("{id} takes no {part}"))),
        };
        *option = Some(value.clone());
        applied.push((keys, value));
    }
    Ok(applied)
}

/// Azure's portal shows a resource as its endpoint.
fn resource_name(written: &str) -> String {
    let url = url::Url::parse(written).ok();
    let host = url.as_ref().and_then(url::Url::host_str).unwrap_or(written);
    let name = host.split_once('.').filter(|_| host.ends_with(".azure.com"));
    name.map_or(written, |(name, _)| name).to_owned()
}

/// A key in the environment or the config goes with the provider's name, wherever that leads.
fn refuse_moving_keys(before: &Connection, url: &str, has_new_key: bool) -> Result<()> {
    let Endpoint { id, base_url, headers, .. } = &before.endpoint;
    let key_would_follow = matches!(before.key, KeySource::Environment { .. } | KeySource::Config);
    if origin(base_url) != origin(url) && (key_would_follow && !has_new_key || !headers.is_empty())
    {
        let server = origin(base_url);
        return Err(bad_request(format!(
            "{id} has a key or headers for {server}. Give the new server another name"
        )));
    }
    Ok(())
}

fn provider_id(name: &str) -> Result<String> {
    let id = name.trim();
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    if id.is_empty() || !id.chars().all(is_plain) {
        return Err(bad_request(
            "Name the provider with letters, digits and dashes, as in my-server",
        ));
    }
    Ok(id.to_owned())
}
