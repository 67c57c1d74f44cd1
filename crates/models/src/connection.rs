//! One provider, ready to be asked for its models.

use std::sync::Arc;

use porthole_config::{ModelConfig, ProviderConfig};
use porthole_llm::{Access, Endpoint, KnownProvider, ListedModel, ModelFacts, model_info};
use porthole_protocol::{ErrorCode, Failure, KeySource, ModelInfo, Provider, ProviderState};

use crate::model_cache::ModelCache;
use crate::{Result, clouds};

/// A provider with all that is needed to reach it.
#[derive(Clone)]
pub struct Connection {
    pub endpoint: Endpoint,
    pub key: KeySource,
    pub(crate) known: Option<&'static KnownProvider>,
    /// Absent where the config does not name the provider.
    pub(crate) configured: Option<ProviderConfig>,
    /// Why a cloud's address is not known.
    pub(crate) no_address: Option<Failure>,
    pub(crate) cache: Arc<ModelCache>,
    /// Absent where models.dev is switched off.
    pub(crate) catalogue_url: Option<String>,
}

impl Connection {
    /// With `may_wait`, the very first list waits a little for models.dev.
    pub(crate) async fn probe(&self, may_wait: bool) -> Provider {
        // A cloud's CLI is mostly signed in for other work, so that alone does not choose the cloud.
        if self.configured.is_none() && matches!(self.key, KeySource::Cloud { .. }) {
            return Provider {
                key: KeySource::None,
                ..self.summary(ProviderState::NotSetUp, Vec::new())
            };
        }
        if let Err(Failure { message, .. }) = self.check_set_up() {
            let is_cloud = self.known.and_then(clouds::without_sign_in).is_some();
            let state = match is_cloud && self.configured.is_some() {
                true => ProviderState::Failed { message },
                false => ProviderState::NotSetUp,
            };
            return self.summary(state, Vec::new());
        }
        let failure = match self.list_models(may_wait).await {
            Ok(models) => return self.summary(ProviderState::Ready, models),
            Err(failure) => failure,
        };
        let is_guess = self.is_local_server() && self.configured_models().next().is_none();
        let state = match is_guess {
            true => ProviderState::NotSetUp,
            false => ProviderState::Failed { message: failure.message },
        };
        self.summary(state, self.complete(Vec::new(), &[]))
    }

    /// Lists the models and tests the key. The first model is the one to make the default.
    pub async fn test(&self) -> Result<Vec<ModelInfo>> {
        self.check_set_up()?;
        let mut models = self.list_models(true).await?;
        if models.is_empty() {
            let message = "The server answers, but has no model. Load or download one in it first";
            return Err(Failure::new(ErrorCode::NoModel, message));
        }
        let working = porthole_llm::check_key(&self.endpoint, &models).await?;
        models[..=working].rotate_right(1);
        Ok(models)
    }

    pub fn summary(&self, state: ProviderState, models: Vec<ModelInfo>) -> Provider {
        Provider {
            id: self.endpoint.id.clone(),
            name: self.endpoint.name.clone(),
            base_url: self.endpoint.base_url.clone(),
            local: self.is_local_server(),
            key: self.key.clone(),
            state,
            models,
        }
    }

    async fn list_models(&self, may_wait: bool) -> Result<Vec<ModelInfo>> {
        let listed = self.fetch_list(may_wait).await?;
        let catalogued = self.catalogued().await;
        let listed = listed.unwrap_or_else(|| self.suggestions(&catalogued));
        Ok(self.complete(listed, &catalogued))
    }

    /// models.dev is asked only once a hosted provider has answered, so local work never reaches it.
    async fn fetch_list(&self, may_wait: bool) -> Result<Option<Vec<ListedModel>>> {
        let listed = porthole_llm::list_models(&self.endpoint).await?;
        if let Some(tokens) = self.endpoint.tokens.as_ref().filter(|_| listed.is_none()) {
            let provider = self.endpoint.name.clone();
            let token = tokens.get(None).await;
            token.map_err(|problem| porthole_llm::ModelError { provider, problem })?;
        }
        if !self.endpoint.is_local() {
            self.cache.keep_listed(&self.endpoint, listed.clone().unwrap_or_default()).await;
            if let Some(url) = &self.catalogue_url {
                self.cache.refresh_catalogue(url, may_wait).await;
            }
        }
        Ok(listed)
    }

    /// A local server runs a model in its own window, whatever models.dev says.
    async fn catalogued(&self) -> Vec<ListedModel> {
        if self.catalogue_url.is_none() || self.endpoint.is_local() {
            return Vec::new();
        }
        self.cache.catalogued(&self.endpoint.id).await
    }

    /// The models of a provider that has no list.
    fn suggestions(&self, catalogued: &[ListedModel]) -> Vec<ListedModel> {
        let usual = self.known.map(|known| known.models).unwrap_or_default();
        let mut others = catalogued.to_vec();
        others.retain(|(name, _)| !usual.contains(&name.as_str()));
        porthole_llm::sort_by_preference(&mut others);
        usual.iter().map(|name| (name.to_string(), ModelFacts::default())).chain(others).collect()
    }

    /// The models that the config names come first, and its values override all others.
    fn complete(&self, mut listed: Vec<ListedModel>, catalogued: &[ListedModel]) -> Vec<ModelInfo> {
        let info = |name: &str, told: ModelFacts| {
            model_info(
                &self.endpoint,
                name,
                told.or(facts_of(catalogued, name).unwrap_or_default()),
            )
        };
        let mut models = Vec::new();
        for (key, configured) in self.configured_models() {
            let name = configured.id.as_deref().unwrap_or(key);
            let place = listed.iter().position(|(listed, _)| listed == name);
            let told = place.map(|place| listed.remove(place).1).unwrap_or_default();
            models.push(with_overrides(info(name, told), configured));
        }
        models.extend(listed.iter().map(|(name, told)| info(name, *told)));
        models
    }

    pub(crate) async fn describe(&self, name: &str) -> ModelInfo {
        let configured = self.configured.as_ref().and_then(|it| it.model(name));
        let configured = configured.cloned().unwrap_or_default();
        let name = configured.id.as_deref().unwrap_or(name);
        let is_known =
            configured.limit.context.is_some() || porthole_llm::is_catalogued(&self.endpoint, name);
        let facts = match (self.endpoint.is_local(), is_known) {
            (true, true) => ModelFacts::default(),
            (true, false) => porthole_llm::ask_about(&self.endpoint, name).await,
            (false, _) => self.hosted_facts(name, is_known).await,
        };
        with_overrides(model_info(&self.endpoint, name, facts), &configured)
    }

    /// A turn waits only for a list that was never seen, and only if nothing else knows the model.
    async fn hosted_facts(&self, name: &str, is_known: bool) -> ModelFacts {
        let catalogued = facts_of(&self.catalogued().await, name);
        let listed = match self.cache.listed(&self.endpoint).await {
            Some((listed, true)) => listed,
            None if !is_known && catalogued.is_none() => {
                self.fetch_list(false).await.ok().flatten().unwrap_or_default()
            }
            old => {
                let connection = self.clone();
                self.cache.in_background(async move { drop(connection.fetch_list(false).await) });
                old.unwrap_or_default().0
            }
        };
        facts_of(&listed, name).unwrap_or_default().or(catalogued.unwrap_or_default())
    }

    /// A server at an address of the user's own may well need no key.
    pub(crate) fn check_set_up(&self) -> Result<()> {
        if let Some(failure) = &self.no_address {
            return Err(failure.clone());
        }
        let Some(known) = self.known.filter(|known| !known.local) else { return Ok(()) };
        let has_own_address =
            self.configured.as_ref().is_some_and(|it| it.options.base_url.is_some());
        let Endpoint { id, name, key, tokens, .. } = &self.endpoint;
        if key.is_some() || tokens.is_some() || has_own_address && known.access != Access::ChatGpt {
            return Ok(());
        }
        let login = format!("in the settings or with `porthole auth login {id}`");
        let variable = known.key_variables.first().map(|name| format!(", or set {name}"));
        let add_key =
            format!("{name} needs a key. Add one {login}{}", variable.unwrap_or_default());
        let message = match (known.access, clouds::without_sign_in(known)) {
            (Access::ChatGpt, _) => format!("You are not signed in to {name}. Do so {login}"),
            (Access::Google, Some(remedy)) => format!("{name} needs a sign-in. {remedy}"),
            (_, Some(remedy)) => format!("{add_key}. {remedy}"),
            (_, None) => add_key,
        };
        Err(Failure::new(ErrorCode::Auth, message))
    }

    fn is_local_server(&self) -> bool {
        self.known.is_some_and(|known| known.local)
    }

    fn configured_models(&self) -> impl Iterator<Item = (&String, &ModelConfig)> {
        self.configured.iter().flat_map(|configured| &configured.models)
    }
}

fn facts_of(models: &[ListedModel], name: &str) -> Option<ModelFacts> {
    models.iter().find(|(listed, _)| listed == name).map(|(_, facts)| *facts)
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
