//! The loop: streaming, steering, stopping and limits.

use porthole_protocol::request::{SendPrompt, StopTurn};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

#[tokio::test]
async fn fixes_a_bug_and_checks_it_on_each_protocol() {
    for protocol in ["openai-chat", "anthropic", "openai-responses"] {
        let steps = [
            read("sum.sh"),
            edit("sum.sh", "40 - 2", "40 + 2"),
            bash("bash sum.sh"),
            Step::text("The sign was wrong."),
        ];
        let mut desk = Desk::new(steps).await;
        desk.fixture.config(json!({ "provider": { "test": { "protocol": protocol } } }));
        desk.fixture.write("sum.sh", "echo $((40 - 2))\n");
        desk.run("The sum is wrong").await;

        assert_eq!(desk.fixture.read("sum.sh"), "echo $((40 + 2))\n");
        assert_has(&desk.model.requests()[3].last_result(), "42");
    }
}

#[tokio::test]
async fn a_prompt_typed_during_a_step_steers_the_next() {
    let (held, release) = write("a.txt", "a").held();
    let mut desk = Desk::new([held]).await;
    desk.send("Write a").await;
    desk.model.request(0).await;
    desk.send("And be brief").await;
    release.release();

    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_eq!(desk.model.requests()[1].user_texts(), ["Write a", "And be brief"]);
}

#[tokio::test]
async fn a_prompt_typed_during_the_last_reply_keeps_the_turn_going() {
    let (held, release) = Step::text("All done.").held();
    let mut desk = Desk::new([held]).await;
    desk.send("One").await;
    desk.model.request(0).await;
    desk.send("Two").await;
    release.release();

    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_eq!(desk.model.requests()[1].user_texts(), ["One", "Two"]);
}

#[tokio::test]
async fn stopping_a_reply_keeps_its_words() {
    let mut desk = Desk::new([Step::text("I was saying ".repeat(40)).stalled()]).await;
    desk.send("Talk").await;
    desk.hear("I was saying").await;
    desk.engine.call(StopTurn { session: desk.session() }).await.unwrap();
    assert_eq!(desk.outcome().await, Outcome::Stopped);

    desk.run("Go on").await;
    assert!(desk.model.requests()[1].contains("I was saying"));
}

#[tokio::test]
async fn stopping_a_command_gives_every_call_a_result() {
    let calls = [
        ("bash", json!({ "command": "echo began; sleep 600" })),
        ("write", json!({ "filePath": "late.txt", "content": "x" })),
    ];
    let mut desk = Desk::new([Step::calls(calls)]).await;
    desk.send("Work").await;
    desk.hear("began").await;
    desk.engine.call(StopTurn { session: desk.session() }).await.unwrap();

    assert_eq!(desk.outcome().await, Outcome::Stopped);
    assert_eq!(desk.statuses().await, [CallStatus::Interrupted; 2]);
    desk.run("Go on").await;
    assert_has(&desk.model.requests()[1].results()[0], "began");
    assert!(!desk.fixture.has("late.txt"));
}

#[tokio::test]
async fn a_watcher_who_comes_late_gets_what_a_command_has_printed() {
    let mut desk = Desk::new([bash("echo began; sleep 600")]).await;
    desk.send("Work").await;
    desk.hear("began").await;

    let mut late = desk.engine.subscribe(Topic::Session { id: desk.session() }, 0).await.unwrap();
    next_of(&mut late).await;
    let Update::Live { live: Live::Output { delta, .. } } = next_of(&mut late).await else {
        panic!("the output was not repeated")
    };
    assert_has(&delta, "began");
}

#[tokio::test]
async fn a_budget_of_steps_stops_the_turn_and_the_next_goes_on() {
    let mut desk = Desk::new(["a", "b", "c"].map(|name| write(name, "x"))).await;
    desk.choices.max_steps = Some(2);
    desk.send("Write three files").await;
    assert_eq!(desk.failure().await.code, ErrorCode::Limit);
    assert!(desk.fixture.has("b") && !desk.fixture.has("c"));

    desk.run("Go on").await;
    assert!(desk.fixture.has("c"));
}

#[tokio::test]
async fn a_budget_of_money_stops_the_turn() {
    let mut desk = Desk::new(["a", "b"].map(|name| write(name, "x"))).await;
    let priced = json!({ "scripted": { "cost": { "input": 1000, "output": 1000 } } });
    desk.fixture.config(json!({ "provider": { "test": { "models": priced } } }));
    desk.choices.max_cost = Some(0.01);
    desk.send("Write two files").await;
    assert_has(&desk.failure().await.message, "$0.01");
    assert!(desk.fixture.has("a") && !desk.fixture.has("b"));
}

#[tokio::test]
async fn the_first_request_is_small_and_later_ones_only_add_to_it() {
    let mut desk = Desk::new([write("a", "x"), read("a")]).await;
    desk.fixture.write("AGENTS.md", "Indent with three spaces.\n");
    desk.run("One").await;
    desk.run("Two").await;

    let requests = desk.model.requests();
    assert!(requests[0].tokens() <= 4100, "{} tokens", requests[0].tokens());
    assert_has(&requests[0].system(), "three spaces");
    for pair in requests.windows(2) {
        let [before, after] = [0, 1].map(|index| pair[index].body["messages"].as_array().unwrap());
        assert!(after.starts_with(before));
        assert_eq!(pair[0].body["tools"], pair[1].body["tools"]);
    }
}

#[tokio::test]
async fn an_attached_file_can_be_edited_unread_and_a_picture_is_seen() {
    let mut desk = Desk::new([edit("notes.md", "green", "black")]).await;
    desk.fixture.write("notes.md", "green tea\n");
    desk.fixture.write("icon.png", include_bytes!("../../icons/32x32.png"));
    let files = vec!["notes.md".to_owned(), "icon.png".to_owned()];
    desk.submit(SendPrompt { files, ..desk.request("Change it") }).await;

    assert_eq!(desk.outcome().await, Outcome::Done);
    let first = &desk.model.requests()[0];
    assert!(first.contains("green tea"));
    assert_eq!(first.images(), 1);
    assert_eq!(desk.fixture.read("notes.md"), "black tea\n");
}
