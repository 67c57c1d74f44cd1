//! Each gets a clear message, and nothing is lost.

use porthole_protocol::request::*;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

/// A prompt that is refused leaves no session behind.
async fn refusal(desk: &Desk, request: SendPrompt) -> Failure {
    let failure = desk.engine.call(request).await.unwrap_err();
    let project = desk.fixture.project().to_owned();
    assert_eq!(desk.engine.call(ListSessions { project }).await.unwrap(), []);
    failure
}

#[tokio::test]
async fn a_refused_key_is_named_and_the_prompt_is_kept() {
    let refused = Step::error(401, json!({ "error": { "message": "Incorrect API key" } }));
    let mut desk = Desk::new([refused]).await;
    desk.send("Fix the cart").await;
    let failure = desk.failure().await;
    assert_eq!(failure.code, ErrorCode::Auth);
    assert_has(&failure.message, "Incorrect API key");

    desk.run("Try again").await;
    assert!(desk.model.requests()[1].contains("Fix the cart"));
}

#[tokio::test]
async fn a_server_that_is_down_is_named() {
    let mut desk = Desk::new([]).await;
    // Bound but not listening, so that nothing else can take the port meanwhile.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    desk.fixture.config(json!({ "provider": { "test": { "options": { "baseURL": url } } } }));
    desk.send("Hello").await;
    assert_eq!(desk.failure().await.code, ErrorCode::Unreachable);
}

#[tokio::test]
async fn a_broken_config_names_its_file_and_line_and_the_project_still_opens() {
    let desk = Desk::new([]).await;
    desk.fixture.write("porthole.json", "{\n  \"approval\": \"sometimes\"\n}");
    let failure = refusal(&desk, desk.request("Hello")).await;
    assert_has(&failure.message, "porthole.json, line 2");
    assert_has(&failure.message, "auto-edit");

    let path = desk.fixture.project().to_owned();
    assert_eq!(desk.engine.call(OpenProject { path }).await.unwrap().broken, Some(failure));
}

#[tokio::test]
async fn a_folder_that_is_gone_is_named() {
    let desk = Desk::new([]).await;
    std::fs::remove_dir(desk.fixture.project()).unwrap();
    assert_eq!(refusal(&desk, desk.request("Hello")).await.code, ErrorCode::FolderGone);
}

#[tokio::test]
async fn prompts_that_cannot_be_used_are_refused() {
    let desk = Desk::new([]).await;
    let with = |choices| SendPrompt { choices, ..desk.request("Hello") };
    let cases = [
        (desk.request(" \n"), "empty"),
        (desk.request(&"x".repeat(2_000_001)), "over 2 MB"),
        (SendPrompt { files: vec!["gone.txt".to_owned()], ..desk.request("Hi") }, "gone.txt"),
        (with(TurnOptions { agent: Some("chef".to_owned()), ..TurnOptions::default() }), "build"),
        (
            with(TurnOptions { model: "nobody/big".parse().ok(), ..TurnOptions::default() }),
            "baseURL",
        ),
    ];
    for (request, wanted) in cases {
        assert_has(&refusal(&desk, request).await.message, wanted);
    }
}

#[tokio::test]
async fn with_no_chromium_only_the_browser_is_missing() {
    let open = Step::call("browser", json!({ "action": "open", "url": "http://localhost:5173" }));
    let mut desk = Desk::new([open, write("a.txt", "a")]).await;
    desk.fixture.config(json!({ "browser": { "executable": "/no/such/chromium" } }));
    desk.restart(true).await;
    desk.run("Look").await;

    assert_eq!(desk.statuses().await, [CallStatus::Failed, CallStatus::Done]);
    assert_has(&desk.model.requests()[1].last_result(), "/no/such/chromium");
}
