//! Joins what the config says of providers with what is known of them and with their keys.

use std::sync::Arc;

use porthole_config::{
    Config, ConfigError, Dirs, Keys, ProviderOptions, Settings, ToothFairyConfig,
};
use porthole_llm::{Access, Endpoint, KNOWN_PROVIDERS, KnownProvider, Model, Service, Tokens};
use porthole_protocol::{
    ErrorCode, Failure, KeySource, ModelRef, Provider, ProviderState, failure,
};
use porthole_workspace::blocking;

use crate::chatgpt::{Account, ChatGpt};
use crate::clouds::{self, Clouds};
use crate::model_cache::ModelCache;
use crate::offline::Offline;
use crate::{Connection, Result, models_dev, offline};

pub const NO_MODEL: &str = "No model is set up. Start Ollama, LM Studio or llama.cpp, \
    add a provider's key or your ChatGPT plan in the settings or with `porthole auth login`, or \
    download a model that needs no account with `porthole models pull`";

#[derive(Clone)]
pub struct Models {
    pub(crate) dirs: Arc<Dirs>,
    pub(crate) offline: Arc<Offline>,
    pub(crate) chatgpt: Arc<ChatGpt>,
    clouds: Arc<Clouds>,
    cache: Arc<ModelCache>,
    keys: Arc<Keys>,
}

impl Models {
    pub fn new(dirs: Dirs, keys: Arc<Keys>) -> Self {
        Self {
            offline: Arc::default(),
            chatgpt: Arc::new(ChatGpt::new(Account::new(&dirs.keys_folder()))),
            clouds: Arc::default(),
            cache: Arc::new(ModelCache::new(dirs.data.join("model-lists"))),
            dirs: Arc::new(dirs),
            keys,
        }
    }

    /// Ends any download, sign-in and llama-server.
    pub async fn shut_down(&self) {
        self.cache.shut_down();
        self.chatgpt.shut_down().await;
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
        connection.check_set_up()?;
        let info = connection.describe(&id.model).await;
        Ok(porthole_llm::connect(connection.endpoint, info)?)
    }

    /// The configured ones first, then the others that are known. They are asked side by side.
    pub async fn providers(&self, config: &Config) -> Vec<Provider> {
        self.probe_all(config, true).await
    }

    async fn probe_all(&self, config: &Config, may_wait: bool) -> Vec<Provider> {
        let configured = config.provider.keys().map(String::as_str);
        let known = KNOWN_PROVIDERS.iter().map(|known| known.id);
        let ids = configured.chain(known.filter(|id| !config.provider.contains_key(*id)));
        let probe = async |id| Some(self.connection(config, id).await.ok()?.probe(may_wait).await);
        let probed = futures::future::join_all(ids.map(probe)).await;
        probed.into_iter().flatten().chain(offline::provider(config)).collect()
    }

    pub async fn connection(&self, config: &Config, id: &str) -> Result<Connection> {
        let known = KNOWN_PROVIDERS.iter().find(|known| known.id == id);
        let configured = config.provider.get(id).cloned().unwrap_or_default();
        let service = Some(&config.toothfairyai).filter(|_| id == ToothFairyConfig::PROVIDER);
        let usual_url = match service {
            Some(service) => Some(Ok(service.chat())),
            None => known.map(|known| clouds::usual_url(known, &configured.options)),
        };
        let no_address = usual_url.clone().and_then(Result::err);
        let no_address = no_address.filter(|_| configured.options.base_url.is_none());
        let usual_url = usual_url.and_then(Result::ok);
        let usual_url = usual_url.as_deref().or(known.map(|known| known.base_url));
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
        let (key, mut source) = match options.api_key.take().filter(|key| !key.is_empty()) {
            Some(key) => (Some(key), KeySource::Config),
            None => self.find_key(id, known, origin(&base_url), is_users_server).await?,
        };
        let mut tokens = None;
        if let Some(known) = known.filter(|_| key.is_none() && is_users_server)
            && let Some(found) = self.find_tokens(known, &options, origin(&base_url)).await
        {
            (tokens, source) = (Some(found.0), found.1);
        }
        let is_usual_server = usual_url == Some(base_url.as_str());
        let name = configured.name.as_deref().or(known.map(|known| known.name));
        let endpoint = Endpoint {
            id: id.to_owned(),
            name: name.unwrap_or(id).to_owned(),
            protocol: configured.protocol.or(known.map(|known| known.protocol)).unwrap_or_default(),
            base_url,
            key,
            tokens,
            headers: options.headers.into_iter().collect(),
            service: service.map(|config| service_hosts(config, is_usual_server)),
        };
        let catalogue_url = config.catalogue.url.as_deref().unwrap_or(models_dev::URL);
        Ok(Connection {
            endpoint,
            key: source,
            known,
            configured: config.provider.contains_key(id).then_some(configured),
            no_address,
            cache: Arc::clone(&self.cache),
            catalogue_url: config.catalogue.enabled.then(|| catalogue_url.to_owned()),
        })
    }

    async fn find_tokens(
        &self,
        known: &KnownProvider,
        options: &ProviderOptions,
        origin: String,
    ) -> Option<(Tokens, KeySource)> {
        if known.access == Access::ChatGpt {
            return self.chatgpt.account.tokens(origin).await;
        }
        let (tokens, name) = self.clouds.tokens(known.access, options, &self.dirs.data)?;
        Some((tokens, KeySource::Cloud { name: name.to_owned() }))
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
        let mut providers = self.probe_all(config, false).await;
        providers.retain(|provider| provider.state == ProviderState::Ready);
        let first = providers.into_iter().flat_map(|provider| provider.models).next();
        first.map(|model| model.id).ok_or_else(|| Failure::new(ErrorCode::NoModel, NO_MODEL))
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
