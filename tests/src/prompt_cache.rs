//! A provider caches a prompt by its start, so each request has to begin with the one before it.

use porthole_protocol::*;
use porthole_testkit::{ModelRequest, Step};
use serde_json::{Value, json};

use crate::desk::*;

const MCP_SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/small_mcp_server.mjs");
const PICTURE: &[u8] = include_bytes!("../../icons/32x32.png");

/// What the provider caches, in its order: the tools, the system prompt, then each message.
fn cached_parts(request: &ModelRequest) -> Vec<Value> {
    let mut body = request.body.clone();
    remove_cache_marks(&mut body);
    // Anthropic leaves a deferred tool out of the prompt until a result refers to it.
    let mut tools = body["tools"].as_array().unwrap().clone();
    tools.retain(|tool| tool["defer_loading"] != true);
    let settings = ["system", "instructions", "thinking", "reasoning", "prompt_cache_key"];
    let start = [tools.into(), settings.iter().map(|field| body[field].clone()).collect()];
    let messages = body.get("messages").unwrap_or(&body["input"]).as_array().unwrap();
    start.into_iter().chain(messages.iter().cloned()).collect()
}

fn remove_cache_marks(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.shift_remove("cache_control");
            fields.values_mut().for_each(remove_cache_marks);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_cache_marks),
        _ => {}
    }
}

/// The number of each request that does not begin with the one before it, and the first part that differs.
fn misses(requests: &[ModelRequest]) -> Vec<(usize, usize)> {
    let parts: Vec<_> = requests.iter().map(cached_parts).collect();
    let misses = parts.windows(2).enumerate().filter_map(|(number, pair)| {
        let differs = |place: &usize| pair[0].get(*place) != pair[1].get(*place);
        Some((number + 1, (0..pair[0].len()).find(differs)?))
    });
    misses.collect()
}

fn pictures(count: usize) -> Step {
    Step::calls((0..count).map(|number| ("read", json!({ "filePath": format!("{number}.png") }))))
}

fn add_pictures(desk: &Desk) {
    (0..40).for_each(|number| desk.fixture.write(&format!("{number}.png"), PICTURE));
}

#[tokio::test]
async fn only_a_tool_that_is_loaded_on_chat_completions_changes_a_long_sessions_start() {
    for protocol in ["anthropic", "openai-responses", "openai-chat"] {
        let mut desk = Desk::new([]).await;
        add_pictures(&desk);
        let go = desk.fixture.home().join("go");
        let late = format!(
            "until [ -e '{}' ]; do sleep 0.05; done; exec node '{MCP_SERVER}' 3",
            go.display()
        );
        desk.fixture.config(json!({
            "provider": { "test": { "protocol": protocol } },
            "mcp": { "late": { "command": ["sh", "-c", late] } },
            "permission": { "late_*": "allow" },
        }));
        let search = |query: &str| Step::call("tool_search", json!({ "query": query }));
        let steps = [
            pictures(7).reasoning("Look first.").saying("Looking."),
            Step::from_request(move |_| {
                std::fs::write(go, "").unwrap();
                pictures(8)
            }),
            search("select:late_echo"),
            Step::call("late_echo", json!({ "id": "1" })),
            Step::call("late_grow", json!({})),
            pictures(9),
            Step::text("Halfway."),
            search("select:think"),
            pictures(10),
            write("a.txt", "tea"),
        ];
        steps.into_iter().for_each(|step| desk.model.push(step));
        desk.run("Begin").await;
        desk.run("Go on").await;
        desk.restart(true).await;
        desk.run("And again").await;

        let statuses = desk.statuses().await;
        assert!(statuses.iter().all(|it| *it == CallStatus::Done), "{:#?}", desk.results().await);
        let requests = desk.model.requests();
        assert_eq!((requests.len(), requests[11].images()), (12, 34));
        let loads: &[_] = if protocol == "openai-chat" { &[(3, 0), (8, 0)] } else { &[] };
        assert_eq!(misses(&requests), loads, "{protocol}");
        desk.engine.shutdown().await;
    }
}

#[tokio::test]
async fn images_past_a_providers_limit_are_pruned_in_the_open_and_seldom() {
    let mut desk = Desk::new([40, 39, 21, 1, 2, 3].map(pictures)).await;
    add_pictures(&desk);
    desk.run("Look").await;

    let requests = desk.model.requests();
    let counts: Vec<_> = requests.iter().map(ModelRequest::images).collect();
    assert_eq!(counts, [0, 40, 79, 100, 50, 52, 55]);
    assert_eq!(Vec::from_iter(misses(&requests).into_iter().map(|(number, _)| number)), [4]);
    let is_pruning = |it: &Record| matches!(it.event, Event::Pruned { kept_images: Some(50), .. });
    assert_eq!(desk.records().await.into_iter().filter(is_pruning).count(), 1);
}
