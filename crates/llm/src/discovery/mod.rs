//! Which models a provider has, and what each can do: as its server tells, else from the
//! catalogue, else a cautious guess.

mod listing;
mod local;

use std::time::Duration;

use listing::Listed;
pub(crate) use local::llama_cpp_drops_tools;
use porthole_protocol::{ModelInfo, ModelRef, Price, WireProtocol};
use serde_json::Value;
use url::Url;

use crate::address::is_local;
use crate::http::Server;
use crate::{Endpoint, ModelError, Problem, catalogue};

/// A longer reply is rare, and the room kept for it is lost to the prompt.
const MAX_REPLY: u32 = 32_000;
const GUESSED_REPLY: u32 = 8_192;
const GUESSED_HOSTED_WINDOW: u32 = 128_000;
const GUESSED_LOCAL_WINDOW: u32 = 32_768;

/// What is known of a model.
#[derive(Clone, Copy, Debug, Default)]
struct KnownInfo {
    context: Option<u32>,
    output: Option<u32>,
    vision: Option<bool>,
    price: Option<Price>,
}

/// The models that can work as an agent, the best default first. It fails if the key is wrong.
pub async fn list_models(endpoint: &Endpoint) -> Result<Vec<ModelInfo>, ModelError> {
    let server = Server::new(endpoint)?;
    let list = async {
        let (mut models, ()) = tokio::try_join!(fetch(&server), check_key(&server))?;
        local::refine(&server, &mut models).await?;
        Ok(models)
    };
    let mut models: Vec<Listed> = list.await.map_err(|problem| server.error(problem))?;
    models.retain(|model| model.usable);
    models.sort_by_cached_key(|model| preference(&model.name));
    Ok(models.iter().map(|model| complete(endpoint, &model.name, model.facts)).collect())
}

/// What is known of a model without asking its server.
pub fn from_catalogue(endpoint: &Endpoint, model: &str) -> ModelInfo {
    complete(endpoint, model, KnownInfo::default())
}

/// Asks the server unless the model is in the catalogue. Ollama has to load a model to tell its
/// window, which can take a while.
pub async fn describe(endpoint: &Endpoint, model: &str) -> ModelInfo {
    let is_catalogued = catalogue::find(model).is_some_and(|entry| entry.provider == endpoint.id);
    let server = if is_catalogued { None } else { Server::new(endpoint).ok() };
    let Some(server) = server else { return from_catalogue(endpoint, model) };
    let facts = ask_about(&server, model).await.unwrap_or_else(|problem| {
        tracing::debug!(model, %problem, "the server did not describe its model");
        KnownInfo::default()
    });
    complete(endpoint, model, facts)
}

async fn ask_about(server: &Server, name: &str) -> Result<KnownInfo, Problem> {
    let mut models = fetch(server).await?;
    // llama.cpp serves its one model under any name.
    let serves_any_name = matches!(&models[..], [only] if only.owner == local::LLAMA_CPP);
    models.retain(|model| serves_any_name || model.is_called(name));
    local::load(server, &models).await;
    local::refine(server, &mut models).await?;
    Ok(models.first().map(|model| model.facts).unwrap_or_default())
}

async fn fetch(server: &Server) -> Result<Vec<Listed>, Problem> {
    let mut url = match &server.endpoint.service {
        Some(service) => service_url(server, &service.models_url)?,
        None => server.url("models"),
    };
    if server.endpoint.protocol == WireProtocol::Anthropic {
        url.query_pairs_mut().append_pair("limit", "1000");
    }
    listing::read(&server.json(server.get(url), time_limit(server)).await?)
}

async fn check_key(server: &Server) -> Result<(), Problem> {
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

/// Lower is better. Models that tie stay in the server's order.
fn preference(model: &str) -> (usize, bool) {
    let name = model.to_lowercase();
    let is_for_code = ["code", "devstral", "gpt-oss"].iter().any(|word| name.contains(word));
    (catalogue::rank(model).unwrap_or(usize::MAX), !is_for_code)
}

fn complete(endpoint: &Endpoint, model: &str, told: KnownInfo) -> ModelInfo {
    // A local server runs open weights in whatever window it was started with.
    let is_local_server = endpoint.known().is_some_and(|known| known.local);
    let entry = catalogue::find(model).filter(|_| !is_local_server);
    let family = catalogue::family_window(model).filter(|_| !is_local_server);
    let catalogued = entry.map(|entry| entry.context).or(family);

    let guessed_window =
        if is_local(endpoint) { GUESSED_LOCAL_WINDOW } else { GUESSED_HOSTED_WINDOW };
    let context = told.context.or(catalogued).unwrap_or(guessed_window);
    // Thinking counts against the limit. One that is too high is lowered when it is refused.
    let guessed_reply = if catalogued.is_some() { MAX_REPLY } else { GUESSED_REPLY };
    let list_price = entry.filter(|entry| entry.provider == endpoint.id).map(|entry| entry.price);
    ModelInfo {
        id: ModelRef { provider: endpoint.id.clone(), model: model.to_owned() },
        context,
        output: told.output.unwrap_or(guessed_reply).min(MAX_REPLY).min(context / 4),
        vision: told.vision.or(entry.map(|entry| entry.vision)).unwrap_or(family.is_some()),
        price: told.price.or(list_price),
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
