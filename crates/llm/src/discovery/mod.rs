//! Which models a provider has, and what each can do: as its server tells, else from the
//! catalogue, else a guess.

mod key_check;
mod listing;
mod local;

use std::time::Duration;

pub use key_check::check_key;
use listing::Listed;
pub(crate) use local::llama_cpp_drops_tools;
use porthole_protocol::{ModelInfo, ModelRef, Price, WireProtocol};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::http::Server;
use crate::providers::Listing;
use crate::{Access, Endpoint, ModelError, Problem, catalogue};

/// A longer reply is rare, and the room kept for it is lost to the prompt.
const MAX_REPLY: u32 = 32_000;
const GUESSED_LOCAL_REPLY: u32 = 8_192;
const GUESSED_HOSTED_WINDOW: u32 = 128_000;
const GUESSED_LOCAL_WINDOW: u32 = 32_768;

/// What one source says of a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelFacts {
    pub context: Option<u32>,
    pub output: Option<u32>,
    pub vision: Option<bool>,
    pub price: Option<Price>,
}

/// A model's name at its provider, and what is said of it.
pub type ListedModel = (String, ModelFacts);

impl ModelFacts {
    /// Fills the gaps from a source that counts for less.
    pub fn or(self, other: Self) -> Self {
        Self {
            context: self.context.or(other.context),
            output: self.output.or(other.output),
            vision: self.vision.or(other.vision),
            price: self.price.or(other.price),
        }
    }

    /// Leaves the price out, since that is the maker's own.
    fn of_catalogue(model: &str) -> Self {
        let (entry, family) = (catalogue::find(model), catalogue::family_window(model));
        let context = entry.map(|entry| entry.context).or(family);
        Self {
            context,
            // Thinking counts against the limit. One that is too high is lowered when it is refused.
            output: context.map(|_| MAX_REPLY),
            vision: entry.map(|entry| entry.vision).or(family.map(|_| true)),
            price: None,
        }
    }
}

/// The models that can work as an agent, the best default first, or nothing where the provider has
/// no list. It fails if the list needs a key and that is wrong.
pub async fn list_models(endpoint: &Endpoint) -> Result<Option<Vec<ListedModel>>, ModelError> {
    let server = Server::new(endpoint)?;
    let list = async {
        let (mut models, ()) = tokio::try_join!(fetch(&server), ask_about_key(&server))?;
        local::refine(&server, models.as_deref_mut().unwrap_or_default()).await?;
        Ok(models)
    };
    let Some(models): Option<Vec<Listed>> = list.await.map_err(|problem| server.error(problem))?
    else {
        return Ok(None);
    };
    let usable = models.into_iter().filter(|model| model.usable);
    let mut models: Vec<ListedModel> = usable.map(|model| (model.name, model.facts)).collect();
    // A plan's list is in the order that OpenAI recommends.
    if endpoint.known().is_none_or(|known| known.access != Access::ChatGpt) {
        sort_by_preference(&mut models);
    }
    Ok(Some(models))
}

/// Whether the built-in catalogue has the model as this provider serves it.
pub fn is_catalogued(endpoint: &Endpoint, model: &str) -> bool {
    catalogue::find(model).is_some_and(|entry| entry.provider == endpoint.id)
}

/// What the server says of one model. Ollama has to load a model to tell its window, which can take
/// a while.
pub async fn ask_about(endpoint: &Endpoint, name: &str) -> ModelFacts {
    let Ok(server) = Server::new(endpoint) else { return ModelFacts::default() };
    let asking = async {
        let mut models = fetch(&server).await?.unwrap_or_default();
        // llama.cpp serves its one model under any name.
        let serves_any_name = matches!(&models[..], [only] if only.owner == local::LLAMA_CPP);
        models.retain(|model| serves_any_name || model.is_called(name));
        local::load(&server, &models).await;
        local::refine(&server, &mut models).await?;
        Ok(models.first().map(|model| model.facts).unwrap_or_default())
    };
    asking.await.unwrap_or_else(|problem: Problem| {
        tracing::debug!(name, %problem, "the server did not describe its model");
        ModelFacts::default()
    })
}

async fn fetch(server: &Server) -> Result<Option<Vec<Listed>>, Problem> {
    let known = server.endpoint.known();
    let mut url = match (&server.endpoint.service, known.map_or(Listing::Models, |it| it.listing)) {
        (Some(service), _) => service_url(server, &service.models_url)?,
        (None, Listing::Models) => server.url("models"),
        (None, Listing::Deployments) => {
            let mut url = server.url("../deployments");
            url.set_query(Some("api-version=2022-12-01"));
            url
        }
        (None, Listing::Absent) => return Ok(None),
    };
    if server.endpoint.protocol == WireProtocol::Anthropic {
        url.query_pairs_mut().append_pair("limit", "1000");
    }
    match server.json(server.get(url), time_limit(server)).await {
        Ok(answer) => listing::read(&answer).map(Some),
        Err(Problem::NotFound { .. }) if known.is_some_and(|it| !it.models.is_empty()) => Ok(None),
        Err(problem) => Err(problem),
    }
}

async fn ask_about_key(server: &Server) -> Result<(), Problem> {
    if let Some(url) = server.endpoint.service.as_ref().and_then(|it| it.key_check_url.as_ref()) {
        let request = server.get(service_url(server, url)?).timeout(time_limit(server));
        // This host may be down or want more, while the chat works.
        return match server.send(request).await {
            Err(problem @ (Problem::Auth { .. } | Problem::NoKey { .. })) => Err(problem),
            _ => Ok(()),
        };
    }
    match server.endpoint.known().and_then(|known| known.key_check) {
        Some(path) => get(server, path).await.map(drop),
        None => Ok(()),
    }
}

fn service_url(server: &Server, url: &str) -> Result<Url, Problem> {
    let mut url = Url::parse(url).map_err(|error| Problem::BadAddress(error.to_string()))?;
    if let Some(workspace) = server.endpoint.workspace() {
        url.query_pairs_mut().append_pair("workspaceid", workspace);
    }
    Ok(url)
}

async fn get(server: &Server, path: &str) -> Result<Value, Problem> {
    server.json(server.get(server.url(path)), time_limit(server)).await
}

fn time_limit(server: &Server) -> Duration {
    Duration::from_secs(if server.local { 4 } else { 8 })
}

/// Puts the best default first. Models that tie stay in their order.
pub fn sort_by_preference(models: &mut [ListedModel]) {
    models.sort_by_cached_key(|(model, _)| {
        let name = model.to_lowercase();
        let is_for_code = ["code", "devstral", "gpt-oss"].iter().any(|word| name.contains(word));
        (catalogue::rank(model).unwrap_or(usize::MAX), !is_for_code)
    });
}

/// Completes what is `told` of a model from the catalogue. A hosted model that neither knows is
/// taken to be a new one, with vision and long replies: what it refuses is then left out.
pub fn model_info(endpoint: &Endpoint, model: &str, told: ModelFacts) -> ModelInfo {
    // A local server runs open weights in whatever window it was started with.
    let is_local_server = endpoint.known().is_some_and(|known| known.local);
    let facts = if is_local_server { told } else { told.or(ModelFacts::of_catalogue(model)) };
    let (window, reply, vision) = match endpoint.is_local() {
        true => (GUESSED_LOCAL_WINDOW, GUESSED_LOCAL_REPLY, false),
        false => (GUESSED_HOSTED_WINDOW, MAX_REPLY, !catalogue::is_text_only(model)),
    };
    let context = facts.context.unwrap_or(window);
    let entry = catalogue::find(model).filter(|entry| entry.provider == endpoint.id);
    ModelInfo {
        id: ModelRef { provider: endpoint.id.clone(), model: model.to_owned() },
        context,
        output: facts.output.unwrap_or(reply).min(MAX_REPLY).min(context / 4),
        vision: facts.vision.unwrap_or(vision),
        price: facts.price.or(entry.map(catalogue::Entry::price)),
        variants: Vec::new(),
    }
}

fn tokens(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|count| *count > 0)
}

/// Whether a list holds a word, or nothing if there is no list.
fn lists(list: &Value, word: &str) -> Option<bool> {
    Some(list.as_array()?.iter().any(|item| item == word))
}
