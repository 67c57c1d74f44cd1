use std::sync::Arc;

use porthole_config::edit;
use porthole_llm::Endpoint;
use porthole_protocol::request::{ConnectProvider, DisconnectProvider, ListProviders, SetDefaults};
use porthole_protocol::{ErrorCode, Failure, KeySource, Provider, ProviderState};
use serde_json::Value;

use super::bad_request;
use crate::models::{Connection, origin};
use crate::{Engine, Handle, Result, blocking, failure};

impl Handle for ListProviders {
    async fn handle(self, engine: &Engine) -> Result<Vec<Provider>> {
        let settings = engine.settings(self.project.as_deref()).await?;
        Ok(engine.providers(&settings.config).await)
    }
}

impl Handle for ConnectProvider {
    async fn handle(self, engine: &Engine) -> Result<Provider> {
        let id = provider_id(&self.id)?;
        let (key, base_url) = (filled(self.key), filled(self.base_url));
        let mut config = engine.settings(None).await?.config;
        if let Some(url) = &base_url
            && let Ok(before) = engine.connection(&config, &id).await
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
        let mut connection = engine.connection(&config, &id).await?;
        connection.endpoint.key = key.clone().or(connection.endpoint.key);

        let models = connection.list_models().await?;
        let first = models.first().ok_or_else(|| {
            let message = "The server answers, but has no model. Load or download one in it first";
            Failure::new(ErrorCode::NoModel, message)
        })?;
        if let Some(key) = key {
            let (keys, id) = (Arc::clone(&engine.keys), id.clone());
            let server = origin(&connection.endpoint.base_url);
            // In this order, no failure leaves a key noted for another's server.
            let save = move || {
                keys.remove(&id)?;
                keys.set_server(&id, &server)?;
                keys.set(&id, &key)
            };
            blocking(save).await?.map_err(failure(ErrorCode::Storage))?;
        }
        if let Some(url) = base_url {
            engine.set_config(&["provider", &id, "options", "baseURL"], url.into())?;
        }
        if config.model.is_none() {
            engine.set_config(&["model"], first.id.to_string().into())?;
        }
        Ok(engine.connection(&config, &id).await?.summary(ProviderState::Ready, models))
    }
}

impl Handle for DisconnectProvider {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let keys = Arc::clone(&engine.keys);
        blocking(move || keys.remove(&self.id)).await?.map_err(failure(ErrorCode::Storage))?;
        Ok(())
    }
}

impl Handle for SetDefaults {
    async fn handle(self, engine: &Engine) -> Result<()> {
        if let Some(model) = self.model {
            engine.set_config(&["model"], model.to_string().into())?;
        }
        if let Some(preset) = self.preset {
            engine.set_config(&["approval"], preset.name().into())?;
        }
        if let Some(tray) = self.tray {
            engine.set_config(&["tray"], tray.into())?;
        }
        Ok(())
    }
}

impl Engine {
    pub(crate) fn set_config(&self, keys: &[&str], value: Value) -> Result<()> {
        edit::set(&self.folders.dirs.config_file, keys, value).map_err(failure(ErrorCode::Config))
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

/// Pasted text often brings spaces or a line end with it.
fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
