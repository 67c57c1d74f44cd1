use std::sync::Arc;

use porthole_llm::Endpoint;
use porthole_models::{Connection, origin};
use porthole_protocol::request::{ConnectProvider, DisconnectProvider, ListProviders, SetDefaults};
use porthole_protocol::{
    ErrorCode, Failure, Handle, KeySource, Provider, ProviderState, bad_request, failure,
};
use porthole_text::non_blank;
use porthole_workspace::blocking;

use crate::{Result, SettingsEditor};

impl Handle<SettingsEditor> for ListProviders {
    async fn handle(self, editor: &SettingsEditor) -> Result<Vec<Provider>> {
        let settings = editor.projects.settings(self.project.as_deref()).await?;
        Ok(editor.models.providers(&settings.config).await)
    }
}

impl Handle<SettingsEditor> for ConnectProvider {
    async fn handle(self, editor: &SettingsEditor) -> Result<Provider> {
        let id = provider_id(&self.id)?;
        let (key, base_url) =
            (non_blank(&self.key).map(str::to_owned), non_blank(&self.base_url).map(str::to_owned));
        let mut config = editor.projects.settings(None).await?.config;
        if let Some(url) = &base_url
            && let Ok(before) = editor.models.connection(&config, &id).await
        {
            refuse_moving_keys(&before, url, key.is_some())?;
        }
        let options = &mut config.provider.entry(id.clone()).or_default().options;
        if key.is_some() && options.api_key.as_ref().is_some_and(|key| !key.is_empty()) {
            return Err(bad_request(format!(
                "The config sets provider.{id}.options.apiKey, which would win over a saved key. \
                 Change or remove it there"
            )));
        }
        options.base_url = base_url.clone().or(options.base_url.take());
        let mut connection = editor.models.connection(&config, &id).await?;
        connection.endpoint.key = key.clone().or(connection.endpoint.key);

        let models = connection.list_models().await?;
        let first = models.first().ok_or_else(|| {
            let message = "The server answers, but has no model. Load or download one in it first";
            Failure::new(ErrorCode::NoModel, message)
        })?;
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
        if config.model.is_none() {
            editor.set_config(&["model"], first.id.to_string().into())?;
        }
        Ok(editor.models.connection(&config, &id).await?.summary(ProviderState::Ready, models))
    }
}

impl Handle<SettingsEditor> for DisconnectProvider {
    async fn handle(self, editor: &SettingsEditor) -> Result<()> {
        let keys = Arc::clone(&editor.projects.keys);
        blocking(move || keys.remove(&self.id)).await.map_err(failure(ErrorCode::Storage))?;
        Ok(())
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
