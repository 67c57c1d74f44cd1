//! ToothFairyAI and image generation, against a stand-in that follows the service's public SDK.

use axum::extract::{Path, RawQuery};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::prelude::*;
use porthole_testkit::{Fixture, Step};
use serde_json::{Value, json};

use super::{finish, porthole, set_up, start_with};

const KEY: &str = "workspace-key-77";
/// A PNG.
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

fn picture() -> Vec<u8> {
    BASE64_STANDARD.decode(PIXEL).unwrap()
}

fn for_members<T>(headers: &HeaderMap, names: &str, answer: T) -> Result<T, StatusCode> {
    let has_key = headers.get("x-api-key").is_some_and(|key| key == KEY);
    (has_key && names.contains("shop-1")).then_some(answer).ok_or(StatusCode::UNAUTHORIZED)
}

fn sorcerer() -> Value {
    let pricing = json!({ "inputPer1mTokens": 0.42, "outputPer1mTokens": 1.19 });
    json!({ "maxContextLength": 262_144, "toolCalling": true, "pricing": pricing })
}

fn service(origin: &str) -> Router {
    let listing = |items: Value| {
        get(async move |headers: HeaderMap, RawQuery(query): RawQuery| {
            for_members(&headers, &query.unwrap_or_default(), Json(json!({ "items": items })))
        })
    };
    let answering = |answer: String| {
        post(async move |headers: HeaderMap, body: String| for_members(&headers, &body, answer))
    };
    let ticket = async |Path(id): Path<String>, headers: HeaderMap| {
        let key = headers["authorization"].to_str().unwrap();
        format!("Ticket {id} for {key}, which has {} letters", key.len())
    };
    let functions = json!([
        { "name": "Get ticket", "url": format!("{origin}/tickets/{{id}}"), "requestType": "get",
          "authorisationType": "bearer", "authorisationKey": "the-workspaces-secret" },
        { "name": "Brewing", "description": "How to brew", "isAgentSkill": true,
          "agentSkillScript": "Three minutes." },
    ]);
    let chunk =
        json!({ "choices": [{ "delta": { "content": "Kia ora" }, "finish_reason": "stop" }] });
    Router::new()
        .route("/function/list", listing(functions))
        .route("/agent/list", listing(json!([{ "label": "Taster", "goals": "Taste with care." }])))
        .route(
            "/models_list",
            get(async || Json(json!({ "templates": { "sorcerer": sorcerer() } }))),
        )
        .route("/chat/predictions", answering(format!("data: {chunk}\n\ndata: [DONE]\n\n")))
        .route(
            "/media/image_generation",
            answering(json!({ "contents": [format!("{origin}/picture")] }).to_string()),
        )
        .route("/picture", get(async || picture()))
        .route("/tickets/{id}", get(ticket))
}

async fn join_workspace(fixture: &Fixture) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, service(&origin)).into_future());
    fixture.config(json!({
        "toothfairyai": { "workspace_id": "shop-1", "api_url": origin, "ai_url": origin },
        "provider": { "toothfairyai": { "options": { "baseURL": format!("{origin}/chat"), "apiKey": KEY } } },
        "permission": { "tf_tooling": "allow", "image_generation": "allow" },
    }));
}

#[tokio::test]
async fn its_models_answer_and_a_wrong_key_is_named() {
    let (_model, fixture) = set_up(vec![]).await;
    join_workspace(&fixture).await;
    assert!(porthole(&fixture, &["models"]).await.out.contains("toothfairyai/sorcerer"));
    let ran = porthole(&fixture, &["run", "--model", "toothfairyai/sorcerer", "Hello"]).await;
    assert_eq!(ran.out.trim(), "Kia ora", "{}", ran.err);

    fixture.config(json!({ "provider": { "toothfairyai": { "options": { "apiKey": "old" } } } }));
    let ran = porthole(&fixture, &["sync"]).await;
    assert!(ran.code == Some(1) && ran.err.contains("401"), "{}", ran.err);
    // The list of models is public, so it cannot tell that the key is wrong.
    let ran = porthole(&fixture, &["models"]).await;
    assert!((ran.out + &ran.err).contains("refused the key"));
}

#[tokio::test]
async fn what_is_synced_is_used_but_not_changed_and_no_key_reaches_the_model() {
    let code = "[tf.list().map(it => it.name), await tf.tools.get_ticket({ id: 'a/b' })].join()";
    let (model, fixture) = set_up(vec![
        Step::call("tf_tooling", json!({ "code": code })),
        Step::call("skill", json!({ "name": "tf-brewing" })),
        Step::call("agent", json!({ "action": "delete", "name": "tf-taster" })),
        Step::call("bash", json!({ "command": "env" })),
    ])
    .await;
    join_workspace(&fixture).await;
    assert_eq!(porthole(&fixture, &["sync"]).await.code, Some(0));
    let own_key = [("TF_TOOL_KEY__GET_TICKET", "my-own-key")];
    let ran = finish(start_with(&fixture, &["run", "--agent", "tf-taster", "Go"], &own_key)).await;
    assert_eq!(ran.code, Some(0), "{}", ran.err);

    let last = model.requests().pop().unwrap();
    let ticket = "get_ticket,brewing,Ticket a/b for Bearer [hidden], which has 17 letters";
    for (result, wanted) in
        last.results().iter().zip([ticket, "Three minutes.", "read-only", "PATH="])
    {
        assert!(result.contains(wanted), "{wanted:?} is not in {result}");
    }
    assert!(last.system().contains("Taste with care."));
    assert!(["my-own-key", KEY, "the-workspaces-secret"].iter().all(|key| !last.contains(key)));
}

#[tokio::test]
async fn a_picture_is_saved_from_either_service_and_never_over_another() {
    let draw =
        || Step::call("image_generation", json!({ "prompt": "A pot", "name": "../Tea pot" }));
    let (model, fixture) = set_up(vec![draw(), Step::text("Drawn."), draw()]).await;
    join_workspace(&fixture).await;
    porthole(&fixture, &["run", "Draw"]).await;
    assert_eq!(std::fs::read(fixture.project().join("images/tea-pot.png")).unwrap(), picture());

    model.serve("/v1/images/generations", 200, json!({ "data": [{ "b64_json": PIXEL }] }));
    fixture.config(json!({ "image_generation": { "model": "test/painter" } }));
    let ran = porthole(&fixture, &["run", "Draw again"]).await;
    assert!(fixture.has("images/tea-pot-2.png"), "{}", ran.err);
}
