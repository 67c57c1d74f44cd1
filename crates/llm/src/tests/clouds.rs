//! Providers that serve several makers' models, and take short-lived tokens.

use async_trait::async_trait;

use super::*;
use crate::{Problem, TokenSource, Tokens};

/// Gives a new token only after a refusal.
struct Renewing;

#[async_trait]
impl TokenSource for Renewing {
    async fn token(&self, refused: Option<&str>) -> Result<String, Problem> {
        Ok(if refused.is_some() { "second-token" } else { "first-token" }.to_owned())
    }

    fn remedy(&self) -> &'static str {
        "Sign in again."
    }
}

async fn at_cloud(provider: &str, model: &str, steps: impl Into<Vec<Step>>) -> Chat {
    let mut chat = Chat::new(OpenaiChat, steps).await;
    chat.switch_to(provider, OpenaiChat, model);
    let path = if provider == "google-vertex" { "/v1/p/endpoints/openapi" } else { "/openai/v1" };
    chat.endpoint.base_url = chat.server.base_url().replace("/v1", path);
    chat
}

fn use_tokens(chat: &mut Chat) {
    (chat.endpoint.key, chat.endpoint.tokens) = (None, Some(Tokens::new(Renewing)));
    chat.model = None;
}

#[tokio::test]
async fn each_model_goes_to_its_makers_path_with_the_header_that_the_cloud_reads() {
    let on_vertex = "/v1/p/publishers/anthropic/models/claude-opus-5-5:streamRawPredict";
    let (bearer, bare) = ("authorization", "x-api-key");
    for (provider, model, path, headers) in [
        ("azure", "gpt-6.2-sol", "/openai/v1/responses", ["api-key", bearer]),
        ("azure", "Kimi-K3", "/openai/v1/chat/completions", ["api-key", bearer]),
        ("azure", "claude-opus-5-5", "/anthropic/v1/messages", [bare, bearer]),
        ("amazon-bedrock", "eu.anthropic.claude-opus-5", "/anthropic/v1/messages", [bare, bare]),
        ("amazon-bedrock", "zai.glm-5", "/openai/v1/chat/completions", [bearer, bearer]),
        ("google-vertex", "claude-opus-5-5", on_vertex, [bearer, bearer]),
    ] {
        let mut chat = at_cloud(provider, model, [read_call()]).await;
        for (header, secret) in headers.into_iter().zip([KEY, "first-token"]) {
            let request = chat.next_request().await;
            assert_eq!(request.path, path);
            let has_secret = |value: &[u8]| value.ends_with(secret.as_bytes());
            let holders = request.headers.iter().filter(|(_, value)| has_secret(value.as_bytes()));
            assert_eq!(Vec::from_iter(holders.map(|(name, _)| name.as_str())), [header], "{model}");
            use_tokens(&mut chat);
        }
    }
}

#[tokio::test]
async fn vertex_wants_claudes_version_in_the_body_and_geminis_maker_in_its_name() {
    let body = at_cloud("google-vertex", "claude-opus-5-5", []).await.next_request().await.body;
    assert_eq!(
        (body.get("model"), &body["anthropic_version"]),
        (None, &json!("vertex-2023-10-16"))
    );
    let request = at_cloud("google-vertex", "gemini-4-neon", []).await.next_request().await;
    assert_eq!(request.model(), "google/gemini-4-neon");
}

#[tokio::test]
async fn a_refused_token_is_renewed_once_and_never_quoted() {
    let refusal = || refusal(401, "Neither first-token nor second-token");
    let mut chat = at_cloud("azure", "any", [refusal(), read_call(), refusal(), refusal()]).await;
    use_tokens(&mut chat);
    assert_eq!(chat.next_request().await.headers["authorization"], "Bearer second-token");

    let message = chat.ask().await.unwrap_err().to_string();
    assert!(message.ends_with("Neither [hidden] nor [hidden]). Sign in again."), "{message}");
    assert_eq!(chat.server.requests().len(), 4);
}

#[tokio::test]
async fn azure_lists_its_deployments_with_what_is_known_of_their_models() {
    let chat = at_cloud("azure", "any", []).await;
    let deployment = |id, model| json!({ "id": id, "model": model, "object": "deployment" });
    let data = [deployment("search", "text-embedding-3"), deployment("work", "gpt-5.5")];
    chat.server.serve("/openai/deployments", 200, json!({ "data": data }));
    let models = list_models(&chat.endpoint).await.unwrap();
    let facts: Vec<_> = models.iter().map(|it| (it.id.model.as_str(), it.context)).collect();
    assert_eq!(facts, [("work", 922_000)]);
}
