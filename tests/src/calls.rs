//! The pipeline: order, repair, limits and repeats.

use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

#[tokio::test]
async fn calls_of_one_reply_build_on_each_other_and_are_answered_in_order() {
    let calls = [
        ("read", json!({ "filePath": "a.txt" })),
        ("read", json!({ "filePath": "b.txt" })),
        ("edit", json!({ "filePath": "b.txt", "oldString": "banana", "newString": "cherry" })),
        ("read", json!({ "filePath": "b.txt" })),
    ];
    let mut desk = Desk::new([Step::calls(calls)]).await;
    desk.fixture.write("a.txt", "apple\n");
    desk.fixture.write("b.txt", "banana\n");
    desk.run("Go").await;

    let told = desk.model.requests()[1].last_results();
    assert_has(&told[0], "apple");
    assert_has(&told[1], "banana");
    assert_has(&told[3], "cherry");
}

#[tokio::test]
async fn other_agents_names_and_sloppy_json_are_understood() {
    let steps = [
        Step::call("ReadFile", json!("{file_path: 'a.txt', \"lineCount\": \"1\",}")),
        Step::call(
            "file_edit",
            json!({ "path": "a.txt", "searchCode": "one", "replaceCode": "1" }),
        ),
        Step::call("run_terminal", json!({ "cmd": "cat a.txt" })),
    ];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("a.txt", "one\ntwo\n");
    desk.run("Go").await;
    assert_eq!(desk.statuses().await, [CallStatus::Done; 3]);
    assert_eq!(desk.fixture.read("a.txt"), "1\ntwo\n");
}

#[tokio::test]
async fn a_call_that_cannot_be_repaired_is_told_how_to_do_better() {
    let steps =
        [Step::call("teleport", json!({})), Step::call("write", json!({ "filePath": "a" }))];
    let mut desk = Desk::new(steps).await;
    desk.run("Go").await;

    let told = desk.model.requests()[2].results();
    assert_has(&told[0], "Use one of: read, write");
    assert_has(&told[1], "missing field `content`");
    assert_has(&told[1], "{filePath: string, content: string}");
}

#[tokio::test]
async fn arguments_that_the_token_limit_cut_are_never_repaired() {
    let cut = Step::call("write", json!(r#"{"filePath": "a.txt", "content": "half""#));
    let mut desk = Desk::new([cut.hitting_the_limit()]).await;
    desk.run("Go").await;
    assert!(!desk.fixture.has("a.txt"));
    assert_has(&desk.model.requests()[1].last_result(), "token limit");
}

#[tokio::test]
async fn a_long_output_is_capped_and_the_rest_can_be_searched_unasked() {
    let search_saved = Step::from_request(|request| {
        let told = request.last_result();
        let path = told.split_whitespace().find(|word| word.ends_with(".txt")).unwrap().to_owned();
        Step::call("grep", json!({ "pattern": "^54321$", "path": path }))
    });
    let mut desk = Desk::new([bash("seq 100000"), search_saved]).await;
    desk.run("Go").await;

    let told = desk.model.requests()[2].results();
    assert!(told[0].len() <= 50_000 && told[0].lines().count() <= 2000);
    assert!(told[0].starts_with("1\n2\n") && told[0].contains("\n100000"));
    assert_has(&told[1], "54321");
}

#[tokio::test]
async fn a_deferred_tool_runs_by_its_name_and_is_offered_once_loaded() {
    let load = Step::call("tool_search", json!({ "query": "select:todoread" }));
    let mut desk = Desk::new([Step::call("todoread", json!({})), load]).await;
    desk.run("Go").await;

    let requests = desk.model.requests();
    assert_eq!(desk.statuses().await, [CallStatus::Done; 2]);
    assert!(!requests[1].tools().contains(&"todoread"));
    assert_eq!(requests[2].tools().last(), Some(&"todoread"));
}

#[tokio::test]
async fn a_reply_that_ends_in_mid_thought_is_no_answer() {
    let delta = json!({ "reasoning_content": "Let me see" });
    let event = json!({ "choices": [{ "delta": delta, "finish_reason": "length" }] });
    let thought = || Step::raw(format!("data: {event}\n\ndata: [DONE]\n\n"));
    let mut desk = Desk::new([thought(), write("a", "x"), thought(), thought(), thought()]).await;
    desk.send("Go").await;
    assert_has(&desk.failure().await.message, "limit.output");
    assert!(desk.fixture.has("a"));
}

#[tokio::test]
async fn without_tool_search_all_tools_are_offered() {
    let mut desk = Desk::new([]).await;
    desk.fixture.config(json!({ "tools": { "tool_search": false } }));
    desk.run("Go").await;
    let requests = desk.model.requests();
    assert!(requests[0].tools().contains(&"apply_patch"));
    assert!(!requests[0].tools().contains(&"tool_search"));
}

#[tokio::test]
async fn a_model_that_repeats_itself_is_refused_three_times_and_then_stopped() {
    let mut desk = Desk::new((0..9).map(|_| bash("echo again >> log"))).await;
    desk.restart(false).await;
    desk.send("Go").await;

    assert_eq!(desk.failure().await.code, ErrorCode::Limit);
    assert_eq!(desk.fixture.read("log"), "again\nagain\n");
    assert_eq!(desk.statuses().await[2..], [CallStatus::Refused; 3]);
}

#[tokio::test]
async fn the_same_call_with_new_results_is_no_loop() {
    let mut desk = Desk::new((0..5).map(|_| bash("echo again >> log; wc -l log"))).await;
    desk.run("Go").await;
    assert_eq!(desk.statuses().await, [CallStatus::Done; 5]);
}
