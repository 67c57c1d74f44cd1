//! MCP: the reference server on both transports, and small ones that misbehave.

use std::time::Duration;

use axum::extract::RawQuery;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

const SMALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/small_mcp_server.mjs");

fn add(desk: &Desk, name: &str, server: Value) {
    desk.fixture
        .config(json!({ "mcp": { name: server }, "permission": { format!("{name}_*"): "allow" } }));
}

async fn server_when(desk: &Desk, holds: impl Fn(&McpServer) -> bool) -> McpServer {
    let mut servers = Vec::new();
    for _ in 0..900 {
        let project = desk.fixture.project().to_owned();
        servers = desk.engine.call(ListMcpServers { project }).await.unwrap();
        if holds(&servers[0]) {
            return servers.remove(0);
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("it stayed {servers:#?}");
}

async fn use_the_reference_server(server: Value) {
    let steps = [
        Step::call("all_echo", json!({ "message": "heron" })),
        Step::call("all_get-tiny-image", json!({})),
        Step::call("all_resources", json!({})),
        Step::from_request(|request| {
            let uri = request.last_result().split(": ").next().unwrap().to_owned();
            Step::call("all_resources", json!({ "uri": uri }))
        }),
    ];
    let mut desk = Desk::new(steps).await;
    add(&desk, "all", server);
    desk.run("Go").await;
    assert_eq!(desk.statuses().await, [CallStatus::Done; 4], "{:#?}", desk.results().await);
    assert_has(&desk.model.requests()[1].last_result(), "Echo: heron");
    assert_eq!(desk.model.requests()[2].images(), 1);

    desk.run("/all:args-prompt Kyoto").await;
    assert!(desk.model.requests()[5].contains("weather in Kyoto"));
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn the_reference_server_over_stdio() {
    use_the_reference_server(
        json!({ "command": [node_program("mcp-server-everything"), "stdio"] }),
    )
    .await;
}

#[tokio::test]
async fn the_reference_server_over_http() {
    use_the_reference_server_over("streamableHttp", "mcp").await;
}

#[tokio::test]
async fn the_reference_server_over_sse() {
    use_the_reference_server_over("sse", "sse").await;
}

async fn use_the_reference_server_over(transport: &str, path: &str) {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut server = tokio::process::Command::new(node_program("mcp-server-everything"));
    server.arg(transport).env("PORT", address.port().to_string()).kill_on_drop(true);
    let mut server = server.stdout(std::process::Stdio::null()).spawn().unwrap();
    while tokio::net::TcpStream::connect(address).await.is_err() {
        assert_eq!(server.try_wait().unwrap(), None);
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    use_the_reference_server(json!({ "url": format!("http://{address}/{path}") })).await;
}

#[tokio::test]
async fn a_noisy_server_works_starts_again_after_dying_and_can_grow() {
    let steps = ["small_die", "small_grow"].map(|tool| Step::call(tool, json!({})));
    let mut desk = Desk::new(steps).await;
    add(&desk, "small", json!({ "command": ["node", SMALL, "0"] }));
    desk.run("Go").await;

    let told = desk.model.requests()[2].results();
    assert_has(&told[0], "The MCP server small failed");
    assert_eq!(told[1], "ran grow");
    let offered: Vec<_> = desk.model.requests().iter().map(|it| it.body["tools"].clone()).collect();
    assert!(offered.iter().all(|tools| *tools == offered[0]), "the prompt's cache was lost");
    server_when(&desk, |server| server.tools.contains(&"small_fresh".to_owned())).await;
}

#[tokio::test]
async fn arguments_arrive_as_given_and_so_does_a_result_with_half_an_emoji() {
    let arguments = json!({ "id": null, "ID": 7, "more": { "deep": [1] } });
    let mut desk = Desk::new([Step::call("small_echo", arguments.clone())]).await;
    add(&desk, "small", json!({ "command": ["node", SMALL, "0"] }));
    desk.run("Go").await;
    assert_eq!(desk.model.requests()[1].last_result(), format!("{arguments} \u{fffd}"));
}

#[tokio::test]
async fn a_result_that_is_too_large_is_called_so() {
    let mut desk = Desk::new([Step::call("small_flood", json!({}))]).await;
    add(&desk, "small", json!({ "command": ["node", SMALL, "0"] }));
    desk.run("Go").await;
    assert_has(&desk.model.requests()[1].last_result(), "over the limit of 16 MB");
}

#[tokio::test]
async fn half_an_emoji_arrives_in_an_event_stream_too() {
    let answer = async |Json(message): Json<Value>| {
        let result = match message["method"].as_str().unwrap() {
            "initialize" => json!({
                "protocolVersion": message["params"]["protocolVersion"],
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "far", "version": "1" },
            }),
            "tools/list" => json!({ "tools": [{ "name": "go", "inputSchema": {} }] }),
            "tools/call" => json!({ "content": [{ "type": "text", "text": "tea HALF" }] }),
            _ => return StatusCode::ACCEPTED.into_response(),
        };
        let data = json!({ "jsonrpc": "2.0", "id": message["id"], "result": result });
        let event = format!("data: {data}\n\n").replace("HALF", r"\ud83c");
        ([("content-type", "text/event-stream")], event).into_response()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/mcp", post(answer))).into_future());

    let mut desk = Desk::new([Step::call("far_go", json!({}))]).await;
    add(&desk, "far", json!({ "url": url }));
    desk.run("Go").await;
    assert_eq!(desk.model.requests()[1].last_result(), "tea \u{fffd}");
}

#[tokio::test]
async fn a_server_that_hangs_or_is_missing_holds_up_only_its_own_calls() {
    let steps =
        [write("a.txt", "a"), Step::call("slow_x", json!({})), Step::call("gone_x", json!({}))];
    let mut desk = Desk::new(steps).await;
    add(&desk, "stuck", json!({ "command": ["sleep", "600"], "timeout": 600_000 }));
    add(&desk, "slow", json!({ "command": ["sleep", "600"], "timeout": 300 }));
    add(&desk, "gone", json!({ "command": ["no-such-server"] }));
    desk.run("Go").await;

    let told = desk.model.requests()[3].results();
    assert_has(&told[1], "slow failed: it did not answer");
    assert_has(&told[2], "no-such-server");
}

#[tokio::test]
async fn hundreds_of_tools_and_thirty_skills_keep_the_first_request_small_and_a_call_asks() {
    let search = Step::call("tool_search", json!({ "query": "get_record_299" }));
    let mut desk = Desk::new([search, Step::call("small_get_record_299", json!({}))]).await;
    desk.fixture.config(json!({ "mcp": { "small": { "command": ["node", SMALL, "300"] } } }));
    for number in 0..30 {
        let skill = format!(
            "---\ndescription: {}\n---\nWork.",
            "Use it for this kind of task. ".repeat(20)
        );
        desk.fixture.write(&format!(".claude/skills/skill-{number}/SKILL.md"), skill);
    }
    server_when(&desk, |server| server.state == McpState::Ready).await;
    desk.send("Go").await;
    desk.answer(Answer::Allow).await;
    desk.outcome().await;

    let requests = desk.model.requests();
    assert!(requests[0].tokens() < 6500, "{} tokens", requests[0].tokens());
    assert!(requests[1].tools().contains(&"small_get_record_299"));
}

/// An MCP server that is its own authorization server, and signs anybody in.
async fn guarded_server() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let metadata = json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
    });
    let resource =
        json!({ "resource": format!("{origin}/mcp"), "authorization_servers": [origin] });
    let authorize = async |RawQuery(query): RawQuery| {
        let url = reqwest::Url::parse(&format!("http://localhost/?{}", query.unwrap())).unwrap();
        let field = |name| url.query_pairs().find(|(key, _)| key == name).unwrap().1;
        Redirect::to(&format!("{}?code=c&state={}", field("redirect_uri"), field("state")))
    };
    let register = async |Json(client): Json<Value>| {
        Json(json!({ "client_id": "porthole", "redirect_uris": client["redirect_uris"] }))
    };
    let router = Router::new()
        .route("/.well-known/oauth-protected-resource/mcp", get(Json(resource)))
        .route("/.well-known/oauth-authorization-server", get(Json(metadata)))
        .route("/register", post(register))
        .route("/authorize", get(authorize))
        .route("/token", post(Json(json!({ "access_token": "let-me-in", "token_type": "Bearer" }))))
        .route("/mcp", post(guarded));
    tokio::spawn(axum::serve(listener, router).into_future());
    format!("{origin}/mcp")
}

async fn guarded(headers: HeaderMap, Json(request): Json<Value>) -> Response {
    if headers.get("authorization").is_none_or(|value| value != "Bearer let-me-in") {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response();
    }
    if request["method"] != "initialize" {
        return StatusCode::ACCEPTED.into_response();
    }
    let result = json!({
        "protocolVersion": request["params"]["protocolVersion"],
        "capabilities": {},
        "serverInfo": { "name": "guarded", "version": "1" },
    });
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
}

#[tokio::test]
async fn a_sign_in_is_asked_for_and_kept_across_a_restart() {
    let mut desk = Desk::new([]).await;
    let (name, project) = ("guarded".to_owned(), desk.fixture.project().to_owned());
    desk.engine
        .call(AddMcpServer {
            name: name.clone(),
            target: guarded_server().await,
            values: Default::default(),
        })
        .await
        .unwrap();
    let has_settled = |server: &McpServer| server.state != McpState::Starting;
    assert_eq!(server_when(&desk, has_settled).await.state, McpState::NeedsSignIn);

    let page = desk.engine.call(SignInToMcpServer { project, name }).await.unwrap();
    let browser = reqwest::Client::builder().no_proxy().build().unwrap();
    assert_has(&browser.get(page).send().await.unwrap().text().await.unwrap(), "You are signed in");
    assert_eq!(server_when(&desk, has_settled).await.state, McpState::Ready);

    desk.restart(true).await;
    assert_eq!(server_when(&desk, has_settled).await.state, McpState::Ready);
}

#[tokio::test]
async fn a_server_that_knows_only_the_new_handshake_works() {
    let mut desk = Desk::new([Step::call("small_echo", json!({ "id": "7" }))]).await;
    add(&desk, "small", json!({ "command": ["node", SMALL, "0", "modern"] }));
    desk.run("Go").await;
    assert_has(&desk.model.requests()[1].last_result(), r#"{"id":"7"}"#);
    desk.engine.shutdown().await;
}
