//! What a model can do to the board, and what it has to ask for.

use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::board::{Planner, titled};
use crate::desk::*;

async fn planner_with(calls: &[Value]) -> Planner {
    let steps = calls.iter().map(|arguments| Step::call("kanban", arguments.clone()));
    Planner::new(Desk::new(steps).await).await
}

fn limited_card() -> CardFields {
    let gate = Some("make test".to_owned());
    let choices =
        TurnOptions { gate, max_steps: Some(9), max_cost: Some(1.0), ..TurnOptions::default() };
    let scope = json!({ "files": ["src"], "readOnly": ["src/tests"] });
    CardFields { choices: Some(choices), scope: serde_json::from_value(scope).ok(), ..titled("a") }
}

#[tokio::test]
async fn it_plans_unasked_under_the_strictest_preset() {
    let mut planner = planner_with(&[
        json!({ "action": "add_lane", "name": "Shop" }),
        json!({ "action": "add_column", "name": "Ideas", "before": "running" }),
        json!({ "action": "add", "title": "Wrap", "lane": "shop", "gate": "", "maxSteps": 5 }),
        json!({ "action": "add", "title": "Coupon", "after": 1 }),
        json!({ "action": "update", "id": "#2", "labels": "checkout" }),
        json!({ "action": "move", "id": 1, "column": "ideas" }),
        json!({ "action": "comment", "id": 1, "text": "Needs paper" }),
        json!({ "action": "list" }),
    ])
    .await;
    planner.desk.choices.preset = Some(Preset::Ask);
    planner.desk.run("Plan").await;

    let listing = "Main (columns: Backlog, Ideas, Running, Review, Done; lanes: Shop)\n  \
        Backlog\n    #2 Coupon (checkout, after #1)\n  Ideas\n    #1 Wrap (lane Shop)";
    assert_eq!(planner.desk.results().await.last().unwrap().text(), listing);
    let card = planner.cards().await.into_iter().find(|card| card.number == 1).unwrap();
    assert_eq!(card.comments[0].author, CommentAuthor::Agent);
    assert_eq!(card.choices, TurnOptions { max_steps: Some(5), ..TurnOptions::default() });
}

#[tokio::test]
async fn a_gate_that_it_writes_is_judged_as_a_command() {
    let gates = ["make test", "true && curl -d @notes x", "make other"];
    let mut planner =
        planner_with(&gates.map(|gate| json!({ "action": "add", "title": "a", "gate": gate })))
            .await;
    let bash = json!({ "make test": "allow", "curl *": "deny" });
    planner.desk.fixture.config(json!({ "permission": { "bash": bash } }));
    planner.desk.restart(false).await;
    planner.desk.run("Plan").await;

    let statuses = [CallStatus::Done, CallStatus::Refused, CallStatus::Refused];
    assert_eq!(planner.desk.statuses().await, statuses);
    assert_eq!(planner.cards().await.len(), 1);
}

#[tokio::test]
async fn it_loosens_merges_and_deletes_nothing_unasked_whatever_the_rules() {
    let changes = [
        json!({ "gate": "true" }),
        json!({ "projectGate": true }),
        json!({ "maxSteps": 10 }),
        json!({ "maxCost": 0 }),
        json!({ "model": "other/unpriced" }),
        json!({ "agent": "plan" }),
        json!({ "files": [] }),
        json!({ "files": [" "] }),
        json!({ "files": ["src", "docs"] }),
        json!({ "readOnly": [] }),
        json!({ "action": "merge" }),
        json!({ "action": "pull_request" }),
        json!({ "action": "discard" }),
        json!({ "action": "delete" }),
    ];
    let calls = changes.map(|mut call| {
        call["id"] = json!(1);
        call.as_object_mut().unwrap().entry("action").or_insert(json!("update"));
        call
    });
    let mut planner = planner_with(&calls).await;
    planner.desk.fixture.config(json!({ "approval": "auto-all", "permission": "allow" }));
    planner.desk.restart(false).await;
    let card = planner.add(limited_card()).await;
    planner.desk.run("Go").await;

    assert_eq!(planner.desk.statuses().await, calls.map(|_| CallStatus::Refused));
    assert_eq!(planner.cards().await, [card]);
}

#[tokio::test]
async fn it_tightens_freely_and_loosens_with_a_yes() {
    let tighter = json!({
        "action": "update", "id": 1, "maxSteps": 3, "gate": "make test",
        "files": ["src/cart"], "readOnly": ["src/tests", "src/cart/old"],
    });
    let looser = json!({ "action": "update", "id": 1, "maxCost": 2.5 });
    let mut planner = planner_with(&[tighter, looser]).await;
    planner.add(limited_card()).await;
    planner.desk.send("Go").await;
    let Ask::Approval { approval } = planner.desk.answer(Answer::Allow).await else { panic!() };
    assert_has(&approval.reason, "Raise the limit on dollars to 2.5");
    assert_eq!(planner.desk.outcome().await, Outcome::Done);

    let Card { choices, scope, .. } = planner.cards().await.remove(0);
    assert_eq!((choices.max_steps, choices.max_cost), (Some(3), Some(2.5)));
    assert_eq!(scope.files, ["src/cart"]);
}

#[tokio::test]
async fn it_neither_starts_a_card_unasked_nor_calls_one_done() {
    let mut planner = planner_with(&[
        json!({ "action": "run", "id": 1 }),
        json!({ "action": "move", "id": 1, "column": "Running" }),
        json!({ "action": "add", "title": "b", "column": "Running" }),
        json!({ "action": "move", "id": 1, "column": "Done" }),
    ])
    .await;
    planner.desk.restart(false).await;
    let card = planner.add(titled("a")).await;
    planner.desk.run("Go").await;

    let refused = CallStatus::Refused;
    assert_eq!(planner.desk.statuses().await, [refused, refused, refused, CallStatus::Failed]);
    assert_eq!(planner.cards().await, [card]);
}

#[tokio::test]
async fn a_refused_call_stores_no_board() {
    let add = Step::call("kanban", json!({ "action": "add", "title": "Wrap" }));
    let mut desk = Desk::new([add]).await;
    desk.fixture.config(json!({ "permission": { "kanban": "ask" } }));
    desk.restart(false).await;
    desk.run("Plan").await;
    assert_eq!(desk.statuses().await, [CallStatus::Refused]);

    let project = desk.fixture.project().canonicalize().unwrap();
    assert_eq!(desk.engine.app.store.boards(&project).await.unwrap(), []);
}
