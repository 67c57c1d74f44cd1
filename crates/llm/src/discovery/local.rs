//! Local servers run a model in the window that they were started with, which is often far below
//! the model's own. Each tells it through an API of its own.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};

use super::listing::Listed;
use super::{get, lists, time_limit, tokens};
use crate::Problem;
use crate::http::Server;

pub(super) const LLAMA_CPP: &str = "llamacpp";
const OLLAMA: &str = "ollama";
const LM_STUDIO: &str = "lmstudio";

/// The least that Ollama and LM Studio give a model that they load. Ollama cuts a longer prompt
/// without a word, so guessing high would lose the start of a session unseen.
const DEFAULT_WINDOW: u32 = 4096;
const LOAD_TIME: Duration = Duration::from_secs(90);

/// Which server this is, under whatever id the user gave it.
fn kind<'a>(server: &'a Server, models: &[Listed]) -> &'a str {
    match models.first().map(|model| model.owner.as_str()) {
        Some(LLAMA_CPP) => LLAMA_CPP,
        Some("library") => OLLAMA,
        Some("organization_owner") if server.local => LM_STUDIO,
        _ => &server.endpoint.id,
    }
}

/// Fails only on a wrong key: an older server may lack these paths.
pub(super) async fn refine(server: &Server, models: &mut [Listed]) -> Result<(), Problem> {
    let asked = match kind(server, models) {
        LLAMA_CPP => ask_llama_cpp(server, models).await,
        OLLAMA => ask_ollama(server, models).await,
        LM_STUDIO => ask_lm_studio(server, models).await,
        _ => Ok(()),
    };
    match asked {
        Err(problem @ (Problem::Auth { .. } | Problem::NoKey { .. })) => Err(problem),
        _ => Ok(()),
    }
}

/// Ollama settles on a window only as it loads a model.
pub(super) async fn load(server: &Server, models: &[Listed]) {
    if let (OLLAMA, [model]) = (kind(server, models), models) {
        let request = server.post("../api/generate", &json!({ "model": model.name }));
        if let Err(problem) = server.json(request, LOAD_TIME).await {
            tracing::debug!(model.name, %problem, "Ollama did not load the model");
        }
    }
}

pub(crate) async fn llama_cpp_drops_tools(server: &Server) -> bool {
    let props = get(server, "../props").await;
    props.is_ok_and(|props| props["chat_template_caps"]["supports_tools"] == false)
}

async fn ask_llama_cpp(server: &Server, models: &mut [Listed]) -> Result<(), Problem> {
    let props = get(server, "../props").await?;
    if let [model] = models {
        let window = tokens(&props["default_generation_settings"]["n_ctx"]);
        model.facts.context = model.facts.context.or(window);
        model.facts.vision = props["modalities"]["vision"].as_bool();
    }
    Ok(())
}

async fn ask_ollama(server: &Server, models: &mut [Listed]) -> Result<(), Problem> {
    let running = &get(server, "../api/ps").await.unwrap_or_default()["models"];
    let asks = models.iter_mut().map(|model| async move {
        let request = server.post("../api/show", &json!({ "model": model.name }));
        let shown = server.json(request, time_limit(server)).await.unwrap_or_default();
        let loaded = tokens(&entry_with(running, "name", &model.name)["context_length"]);
        model.facts.context = Some(loaded.unwrap_or_else(|| ollama_window(&model.name, &shown)));
        model.facts.vision = lists(&shown["capabilities"], "vision");
        model.usable = lists(&shown["capabilities"], "tools").unwrap_or(model.usable);
    });
    join_all(asks).await;
    Ok(())
}

/// The window that a model will get when it is loaded.
fn ollama_window(name: &str, shown: &Value) -> u32 {
    let info = &shown["model_info"];
    let architecture = info["general.architecture"].as_str().unwrap_or_default();
    let trained = tokens(&info[format!("{architecture}.context_length")]);
    let parameters = shown["parameters"].as_str().unwrap_or_default();
    let set = parameters.lines().find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok());
    let in_the_cloud = trained.filter(|_| name.ends_with("cloud"));
    set.or(in_the_cloud).unwrap_or(DEFAULT_WINDOW).min(trained.unwrap_or(u32::MAX))
}

async fn ask_lm_studio(server: &Server, models: &mut [Listed]) -> Result<(), Problem> {
    let all = get(server, "../api/v0/models").await?;
    let entry_of = |model: &Listed| entry_with(&all["data"], "id", &model.name);
    for model in models.iter_mut() {
        let entry = entry_of(model);
        model.facts.context = tokens(&entry["loaded_context_length"]).or(Some(DEFAULT_WINDOW));
        model.facts.vision = Some(entry["type"] == "vlm");
        model.usable &= entry["type"] != "embeddings";
    }
    models.sort_by_key(|model| entry_of(model)["state"] != "loaded");
    Ok(())
}

fn entry_with<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    let mut entries = list.as_array().into_iter().flatten();
    entries.find(|entry| entry[field] == value).unwrap_or(&Value::Null)
}
