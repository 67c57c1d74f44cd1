use porthole_protocol::{ErrorCode, Price, Usage};

use super::*;
use crate::{KNOWN_PROVIDERS, ModelFacts, Problem, check_key, model_info};

async fn serving(provider: &str, models: Value) -> (ModelServer, Endpoint) {
    let server = ModelServer::start(Vec::new()).await;
    server.serve("/v1/models", 200, json!({ "data": models }));
    let endpoint = endpoint(provider, OpenaiChat, &server);
    (server, endpoint)
}

/// Each model's name, window and vision.
async fn listed(endpoint: &Endpoint) -> Value {
    let models = list_models(endpoint).await.unwrap();
    models.iter().map(|info| json!([info.id.model, info.context, info.vision])).collect()
}

#[tokio::test]
async fn the_best_default_comes_first_and_what_cannot_chat_is_left_out() {
    let names =
        ["whisper-1", "other", "a-coder", "gpt-5.4-2026-03-05", "text-embedding-3", "gpt-6.2-sol"];
    let (_server, endpoint) = serving("openai", names.map(|id| json!({ "id": id })).into()).await;
    let expected = json!([
        ["gpt-6.2-sol", 922_000, true],
        ["gpt-5.4-2026-03-05", 922_000, true],
        ["a-coder", 32_768, false],
        ["other", 32_768, false],
    ]);
    assert_eq!(listed(&endpoint).await, expected);
}

#[tokio::test]
async fn each_providers_own_fields_are_read() {
    let models = json!([
        { "id": "a", "max_input_tokens": 1000, "capabilities": { "image_input": { "supported": true } } },
        { "id": "groq", "context_window": 2000 },
        { "id": "mistral", "max_context_length": 3000, "capabilities": { "vision": true } },
        { "id": "vllm", "max_model_len": 4000 },
        { "id": "models/gemini-9", "owned_by": "google" },
        { "id": "ocr", "capabilities": { "function_calling": false } },
        { "name": "no id" },
    ]);
    let expected = json!([
        ["a", 1000, true],
        ["groq", 2000, false],
        ["mistral", 3000, true],
        ["vllm", 4000, false],
        ["gemini-9", 1_048_576, true],
    ]);
    let (_server, endpoint) = serving("test", models).await;
    assert_eq!(listed(&endpoint).await, expected);
}

#[tokio::test]
async fn openrouter_gives_prices_and_its_key_is_tested_apart() {
    let model = json!({
        "id": "maker/model",
        "context_length": 64_000,
        "architecture": { "input_modalities": ["text", "image"] },
        "top_provider": { "max_completion_tokens": 4000 },
        "pricing": { "prompt": "0.000002", "completion": "0.000008", "input_cache_read": "0" },
    });
    let (server, endpoint) = serving("openrouter", json!([model])).await;
    server.serve("/v1/key", 401, json!({ "error": { "message": "No such user" } }));
    assert_eq!(list_models(&endpoint).await.unwrap_err().code(), ErrorCode::Auth);

    server.serve("/v1/key", 200, json!({}));
    let expected = ModelInfo {
        variants: Vec::new(),
        id: "openrouter/maker/model".parse().unwrap(),
        context: 64_000,
        output: 4000,
        vision: true,
        price: Some(Price {
            input: 2.0,
            output: 8.0,
            cache_read: 0.0,
            cache_write: 2.0,
            long_prompt: None,
        }),
    };
    assert_eq!(list_models(&endpoint).await.unwrap(), [expected]);
}

#[tokio::test]
async fn ollama_is_believed_only_about_the_window_that_it_really_gives() {
    let (server, endpoint) =
        serving("mine", json!([{ "id": "qwen:latest", "owned_by": "library" }])).await;
    let mut shown = json!({
        "capabilities": ["tools", "vision"],
        "model_info": { "general.architecture": "qwen", "qwen.context_length": 262_144 },
    });
    server.serve("/api/show", 200, shown.clone());
    assert_eq!(listed(&endpoint).await, json!([["qwen:latest", 4096, true]]));

    shown["parameters"] = "top_k 20\nnum_ctx    16384".into();
    server.serve("/api/show", 200, shown);
    assert_eq!(describe(&endpoint, "qwen").await.context, 16_384);

    let running = json!({ "models": [{ "name": "qwen:latest", "context_length": 65_536 }] });
    server.serve("/api/ps", 200, running);
    assert_eq!(describe(&endpoint, "qwen").await.context, 65_536);

    server.serve("/api/show", 200, json!({ "capabilities": ["completion"] }));
    assert_eq!(listed(&endpoint).await, json!([]));
}

#[tokio::test]
async fn lm_studio_offers_its_loaded_model_first() {
    let models = json!([
        { "id": "cold", "type": "llm", "state": "not-loaded", "max_context_length": 131_072 },
        { "id": "warm", "type": "vlm", "state": "loaded", "loaded_context_length": 20_000 },
        { "id": "nomic", "type": "embeddings" },
    ]);
    let (server, endpoint) = serving("lmstudio", models.clone()).await;
    server.serve("/api/v0/models", 200, json!({ "data": models }));
    assert_eq!(listed(&endpoint).await, json!([["warm", 20_000, true], ["cold", 4096, false]]));
}

#[tokio::test]
async fn a_model_is_described_even_when_its_server_fails() {
    let (server, mut endpoint) = serving("gateway", json!([])).await;
    server.serve("/v1/models", 500, json!({}));
    assert_eq!(list_models(&endpoint).await.unwrap_err().code(), ErrorCode::Model);
    let unknown = describe(&endpoint, "unheard-of").await;
    assert_eq!((unknown.context, unknown.output, unknown.vision), (32_768, 8192, false));

    let resold = describe(&endpoint, "anthropic/claude-sonnet-5.5").await;
    assert_eq!((resold.context, resold.vision, resold.price), (1_000_000, true, None));
    endpoint.id = "anthropic".into();
    let dated = describe(&endpoint, "claude-haiku-4-5-20251001").await;
    assert_eq!((dated.context, dated.price.unwrap().output), (200_000, 5.0));
}

fn hosted(provider: &str, model: &str) -> ModelInfo {
    let known = KNOWN_PROVIDERS.iter().find(|known| known.id == provider).unwrap();
    model_info(&known.endpoint(None), model, ModelFacts::default())
}

#[test]
fn a_hosted_model_is_known_under_each_clouds_spelling_or_taken_to_be_new() {
    for (model, expected) in [
        ("global.anthropic.claude-opus-4-6-v1", (1_000_000, 32_000, true)),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", (200_000, 32_000, true)),
        ("global.openai.gpt-6.2-sol", (922_000, 32_000, true)),
        ("claude-sonnet-5-5@default", (1_000_000, 32_000, true)),
        ("unheard-of-9", (128_000, 32_000, true)),
        ("Qwen/Qwen3-Coder-480B", (128_000, 32_000, false)),
    ] {
        let info = hosted("amazon-bedrock", model);
        assert_eq!((info.context, info.output, info.vision), expected, "{model}");
    }
}

#[test]
fn a_long_prompt_costs_more_and_its_cached_part_counts() {
    let price = hosted("anthropic", "claude-haiku-5-5").price.unwrap();
    let cost =
        |cache_read| price.of(Usage { input: 1000, cache_read, cache_write: 0, output: 100 });
    assert!((cost(99_000) - 0.001_14).abs() < 1e-9, "{}", cost(99_000));
    assert!((cost(199_000) - 0.010_7).abs() < 1e-9, "{}", cost(199_000));
}

#[tokio::test]
async fn a_public_list_does_not_vouch_for_a_key() {
    let (server, endpoint) = serving("test", json!([{ "id": "barred" }, { "id": "open" }])).await;
    let models = list_models(&endpoint).await.unwrap();
    (0..3).for_each(|_| server.push(refusal(403, "No access")));
    let refused = check_key(&endpoint, &models).await.unwrap_err();
    assert!(matches!(refused.problem, Problem::Auth { .. }), "{refused}");

    assert_eq!(check_key(&endpoint, &models).await, Ok(1));
    assert_eq!(server.requests()[3].body["max_tokens"], 16);
}

#[test]
fn known_providers_send_keys_only_over_tls_or_loopback() {
    for known in KNOWN_PROVIDERS {
        let start = if known.local { "http://127.0.0.1:" } else { "https://" };
        let url = Server::new(&known.endpoint(None)).unwrap().url("models");
        assert!(url.as_str().starts_with(start) && !url.path().contains("//"), "{url}");
    }
}
