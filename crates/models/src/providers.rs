//! Joins what the config says of providers with what is known of them and with their keys.

use std::sync::Arc;

use porthole_config::{
    Config, ConfigError, Dirs, Keys, ModelConfig, ProviderConfig, ProviderOptions, Settings,
    ToothFairyConfig,
};
use porthole_llm::{Endpoint, KNOWN_PROVIDERS, KnownProvider, Model, Service};
use porthole_protocol::{
    ErrorCode, Failure, KeySource, ModelInfo, ModelRef, Provider, ProviderState, failure,
};
use porthole_workspace::blocking;

use crate::offline::Offline;
use crate::{Result, offline};

pub const NO_MODEL: &str = "No model is set up. Start Ollama, LM Studio or llama.cpp, \
    add a provider's key in the settings or with `porthole auth login`, or download a model that \
    needs no account with `porthole models pull`";

/// A provider with all that is needed to reach it.
pub struct Connection {
    pub endpoint: Endpoint,
    pub key: KeySource,
    known: Option<&'static KnownProvider>,
    configured: ProviderConfig,
}

#[derive(Clone)]
pub struct Models {
    pub(crate) dirs: Arc<Dirs>,
    pub(crate) offline: Arc<Offline>,
    keys: Arc<Keys>,
}

impl Models {
    pub fn new(dirs: Dirs, keys: Arc<Keys>) -> Self {
        Self { dirs: Arc::new(dirs), offline: Arc::default(), keys }
    }

    /// Ends the download and the llama-server, if there are any.
    pub async fn shut_down(&self) {
        self.offline.shut_down().await;
    }

    /// The user's own config, with no project's.
    pub(crate) async fn user_config(&self) -> Result<Config> {
        let dirs = Arc::clone(&self.dirs);
        let settings = blocking(move || porthole_config::load(&dirs, None, None)).await;
        Ok(settings.map_err(failure(ErrorCode::Config))?.config)
    }

    /// Without a name, gives the first model of the first provider that answers.
    pub async fn model(&self, config: &Config, named: Option<&ModelRef>) -> Result<Arc<dyn Model>> {
        let id = match named {
            Some(id) => id.clone(),
            None => self.first_model(config).await?,
        };
        if offline::is_managed(config, &id.provider) {
            return self.offline.model(config, &id.model, &self.dirs.data).await;
        }
        let connection = self.connection(config, &id.provider).await?;
        if connection.lacks_key() {
            return Err(connection.missing_key());
        }
        let info = connection.describe(&id.model).await;
        Ok(porthole_llm::connect(connection.endpoint, info)?)
    }

    /// The configured ones first, then the others that are known. They are asked side by side.
    pub async fn providers(&self, config: &Config) -> Vec<Provider> {
        let configured = config.provider.keys().map(String::as_str);
        let known = KNOWN_PROVIDERS.iter().map(|known| known.id);
        let ids = configured.chain(known.filter(|id| !config.provider.contains_key(*id)));
        let probe = async |id| Some(self.connection(config, id).await.ok()?.probe().await);
        let probed = futures::future::join_all(ids.map(probe)).await;
        probed.into_iter().flatten().chain(offline::provider(config)).collect()
    }

    pub async fn connection(&self, config: &Config, id: &str) -> Result<Connection> {
        let known = KNOWN_PROVIDERS.iter().find(|known| known.id == id);
        let configured = config.provider.get(id).cloned().unwrap_or_default();
        let service = Some(&config.toothfairyai).filter(|_| id == ToothFairyConfig::PROVIDER);
        let regional = service.map(ToothFairyConfig::chat);
        let usual_url = regional.as_deref().or(known.map(|known| known.base_url));
        let base_url = configured.options.base_url.as_deref().or(usual_url);
        let base_url = base_url.ok_or_else(|| unknown_provider(id))?.to_owned();
        let user_url = configured.user_options.base_url.as_deref().or(usual_url);
        let is_users_server = user_url.is_none_or(|url| origin(url) == origin(&base_url));
        let mut options = configured.options.clone();
        if !is_users_server {
            let ProviderOptions { api_key, headers, .. } = &configured.user_options;
            options.api_key.take_if(|key| api_key.as_ref() == Some(key));
            options.headers.retain(|name, value| headers.get(name) != Some(value));
        }
        let (key, source) = match options.api_key.filter(|key| !key.is_empty()) {
            Some(key) => (Some(key), KeySource::Config),
            None => self.find_key(id, known, origin(&base_url), is_users_server).await?,
        };
        let is_usual_server = usual_url == Some(base_url.as_str());
        let name = configured.name.as_deref().or(known.map(|known| known.name));
        let endpoint = Endpoint {
            id: id.to_owned(),
            name: name.unwrap_or(id).to_owned(),
            protocol: configured.protocol.or(known.map(|known| known.protocol)).unwrap_or_default(),
            base_url,
            key,
            headers: options.headers.into_iter().collect(),
            service: service.map(|config| service_hosts(config, is_usual_server)),
        };
        Ok(Connection { endpoint, key: source, known, configured })
    }

    /// An API key that the user saved comes before one in the environment.
    async fn find_key(
        &self,
        id: &str,
        known: Option<&KnownProvider>,
        origin: String,
        is_users_server: bool,
    ) -> Result<(Option<String>, KeySource)> {
        let (keys, provider) = (Arc::clone(&self.keys), id.to_owned());
        let saved = blocking(move || saved_key(&keys, &provider, &origin, is_users_server)).await;
        let known = known.filter(|_| is_users_server);
        let variables = known.map(|known| known.key_variables).unwrap_or_default();
        let found = saved.or_else(|| variables.iter().find_map(|name| key_in_environment(name)));
        Ok(found.map_or((None, KeySource::None), |(key, source)| (Some(key), source)))
    }

    async fn first_model(&self, config: &Config) -> Result<ModelRef> {
        let mut providers = self.providers(config).await;
        providers.retain(|provider| provider.state == ProviderState::Ready);
        let first = providers.into_iter().flat_map(|provider| provider.models).next();
        first.map(|model| model.id).ok_or_else(|| Failure::new(ErrorCode::NoModel, NO_MODEL))
    }
}

impl Connection {
    pub async fn probe(&self) -> Provider {
        if self.lacks_key() {
            return self.summary(ProviderState::NotSetUp, Vec::new());
        }
        let failure = match self.list_models().await {
            Ok(models) => return self.summary(ProviderState::Ready, models),
            Err(failure) => failure,
        };
        let is_guess =
            self.known.is_some_and(|known| known.local) && self.configured.models.is_empty();
        let state = match is_guess {
            true => ProviderState::NotSetUp,
            false => ProviderState::Failed { message: failure.message },
        };
        self.summary(state, self.with_configured_models(Vec::new()))
    }

    pub async fn list_models(&self) -> Result<Vec<ModelInfo>> {
        let listed = porthole_llm::list_models(&self.endpoint).await?;
        Ok(self.with_configured_models(listed))
    }

    pub fn summary(&self, state: ProviderState, models: Vec<ModelInfo>) -> Provider {
        Provider {
            id: self.endpoint.id.clone(),
            name: self.endpoint.name.clone(),
            base_url: self.endpoint.base_url.clone(),
            local: self.known.is_some_and(|known| known.local),
            key: self.key.clone(),
            state,
            models,
        }
    }

    /// The models that the config names come first, and its values override the server's.
    fn with_configured_models(&self, mut listed: Vec<ModelInfo>) -> Vec<ModelInfo> {
        let mut models = Vec::new();
        for (key, configured) in &self.configured.models {
            let name = configured.id.as_deref().unwrap_or(key);
            let info = match listed.iter().position(|model| model.id.model == name) {
                Some(index) => listed.remove(index),
                None => porthole_llm::from_catalogue(&self.endpoint, name),
            };
            models.push(with_overrides(info, configured));
        }
        models.extend(listed);
        models
    }

    /// The server is asked only where the config leaves the window open.
    async fn describe(&self, name: &str) -> ModelInfo {
        let configured = self.configured.model(name).cloned().unwrap_or_default();
        let name = configured.id.as_deref().unwrap_or(name);
        let info = match configured.limit.context {
            Some(_) => porthole_llm::from_catalogue(&self.endpoint, name),
            None => porthole_llm::describe(&self.endpoint, name).await,
        };
        with_overrides(info, &configured)
    }

    /// A server at an address of the person's own may well need no key.
    fn lacks_key(&self) -> bool {
        let is_service = self.known.is_some_and(|known| !known.local);
        is_service && self.endpoint.key.is_none() && self.configured.options.base_url.is_none()
    }

    fn missing_key(&self) -> Failure {
        let Endpoint { id, name, .. } = &self.endpoint;
        let variable = self.known.and_then(|known| known.key_variables.first());
        let alternative = variable.map(|name| format!(", or set {name}")).unwrap_or_default();
        let message = format!(
            "{name} needs a key. Add one in the settings or with `porthole auth login {id}`{alternative}"
        );
        Failure::new(ErrorCode::Auth, message)
    }
}

/// A key for a server of the user's own is not shown to the service's usual host.
fn service_hosts(config: &ToothFairyConfig, is_usual_server: bool) -> Service {
    let url = |host: String, path: &str| format!("{}/{path}", host.trim_end_matches('/'));
    let can_check = is_usual_server || config.api_url.is_some();
    Service {
        workspace: config.workspace_id.clone(),
        models_url: url(config.ai(), "models_list"),
        key_check_url: can_check.then(|| url(config.api(), "agent/list")),
    }
}

/// The variables that no command may see.
pub fn secret_variables(settings: &Settings) -> Vec<String> {
    let usual = KNOWN_PROVIDERS.iter().flat_map(|known| known.key_variables);
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let of_tools = names.filter(|name| name.starts_with(porthole_web::toothfairy::KEY_PREFIX));
    usual
        .map(ToString::to_string)
        .chain(of_tools)
        .chain(settings.secret_variables.clone())
        .collect()
}

pub(crate) fn with_overrides(info: ModelInfo, configured: &ModelConfig) -> ModelInfo {
    let context = configured.limit.context.unwrap_or(info.context);
    ModelInfo {
        context,
        output: configured.limit.output.unwrap_or(info.output.min(context / 4)),
        vision: configured.vision().unwrap_or(info.vision),
        price: configured.price().or(info.price),
        variants: configured.variants.keys().cloned().collect(),
        id: info.id,
    }
}

/// A key is sent only to the server that it was given for. One that was saved with no note of that
/// belongs to the server that the user's own config names.
fn saved_key(
    keys: &Keys,
    id: &str,
    origin: &str,
    is_users_server: bool,
) -> Option<(String, KeySource)> {
    let warn = |error: &ConfigError| tracing::warn!("{error}");
    match keys.server(id).inspect_err(warn).ok()? {
        Some(server) if server == origin => keys.get(id),
        None if is_users_server => {
            let key = keys.get(id)?;
            let _ = keys.set_server(id, origin).inspect_err(warn);
            Some(key)
        }
        _ => None,
    }
}

/// The scheme, host and port.
pub fn origin(base_url: &str) -> String {
    let parsed = url::Url::parse(base_url.trim()).ok().map(|url| url.origin());
    let parsed = parsed.filter(url::Origin::is_tuple);
    parsed.map_or_else(|| base_url.to_owned(), |origin| origin.ascii_serialization())
}

fn key_in_environment(variable: &str) -> Option<(String, KeySource)> {
    let key = std::env::var(variable).ok().filter(|key| !key.trim().is_empty())?;
    Some((key.trim().to_owned(), KeySource::Environment { variable: variable.to_owned() }))
}

fn unknown_provider(id: &str) -> Failure {
    let known: Vec<&str> = KNOWN_PROVIDERS.iter().map(|known| known.id).collect();
    let message = format!(
        "There is no provider {id:?}. Give it a base URL (provider.{id}.options.baseURL in \
         porthole.json), or use one of: {}",
        known.join(", ")
    );
    Failure::new(ErrorCode::Config, message)
}
