//! Budgets, presets and other agents' rules hold, for subagents too.

use porthole_protocol::request::{Doctor, TightenPreset};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

fn tasks(count: usize) -> Step {
    let task = |number| ("task", json!({ "description": "A part", "prompt": format!("{number}") }));
    Step::calls((0..count).map(task))
}

fn endless_work() -> impl Iterator<Item = Step> {
    (0..60).map(|number| Step::call("glob", json!({ "pattern": format!("*{number}") })))
}

#[tokio::test]
async fn subagents_share_their_parents_steps() {
    let mut desk = Desk::new([tasks(4)].into_iter().chain(endless_work())).await;
    desk.choices.max_steps = Some(3);
    desk.send("Go").await;
    assert_has(&desk.failure().await.message, "limit of 3 steps");
    assert_eq!(desk.model.requests().len(), 3);
}

#[tokio::test]
async fn a_subagent_gets_only_the_money_that_is_left() {
    let mut desk = Desk::new([tasks(1)].into_iter().chain(endless_work())).await;
    let priced = json!({ "scripted": { "cost": { "input": 1_000_000, "output": 1_000_000 } } });
    desk.fixture.config(json!({ "provider": { "test": { "models": priced } } }));
    let limit = 20_000.0;
    desk.choices.max_cost = Some(limit);
    desk.send("Go").await;
    assert_eq!(desk.failure().await.code, ErrorCode::Limit);

    let mut costs = Vec::new();
    for record in desk.records().await {
        match record.event {
            Event::Replied { cost, .. } => costs.extend(cost),
            Event::SubagentStarted { session, .. } => {
                let records = desk.engine.call(request::GetRecords { session }).await.unwrap();
                costs.extend(records.iter().filter_map(|it| it.event.spending()?.1));
            }
            _ => {}
        }
    }
    let (last, earlier) = costs.split_last().unwrap();
    let before_last: f64 = earlier.iter().sum();
    assert!(before_last < limit && before_last + last >= limit, "{costs:?}");
}

#[tokio::test]
async fn a_stricter_preset_holds_at_once_for_a_subagent_and_its_parent() {
    let (held, release) = write("a.txt", "a").held();
    let mut desk = Desk::new([tasks(1), held, Step::text("No."), write("b.txt", "b")]).await;
    desk.send("Go").await;
    desk.model.request(1).await;
    for preset in [Preset::AutoRead, Preset::AutoAll] {
        desk.engine.call(TightenPreset { session: desk.session(), preset }).await.unwrap();
    }
    release.release();
    desk.answer(Answer::Refuse { reason: None }).await;
    desk.answer(Answer::Refuse { reason: None }).await;
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert!(!desk.fixture.has("a.txt") && !desk.fixture.has("b.txt"));
}

#[tokio::test]
async fn a_prompt_that_is_sent_in_plan_mode_stops_the_running_turns_edits() {
    let (held, release) = write("a.txt", "a").held();
    let mut desk = Desk::new([held, write("b.txt", "b")]).await;
    desk.send("Go").await;
    desk.model.request(0).await;
    let mut request = desk.request("Wait, only plan it");
    request.choices.mode = Some(Mode::Plan);
    desk.engine.call(request).await.unwrap();
    release.release();
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert!(desk.model.requests()[1].contains("This is plan mode"));
    assert!(!desk.fixture.has("a.txt") && !desk.fixture.has("b.txt"));
}

#[tokio::test]
async fn claude_codes_deny_rules_hold_for_reads_searches_commands_and_their_own_file() {
    let steps = [
        read("private/pay.txt"),
        bash("cat private/pay.txt"),
        bash("touch made"),
        write(".claude/settings.json", "{}"),
        Step::call("grep", json!({ "pattern": "wages" })),
    ];
    let mut desk = Desk::new(steps).await;
    let settings = r#"{"permissions": {"deny": ["Read(private)", "Bash(touch:*)"]}}"#;
    desk.fixture.write(".claude/settings.json", settings);
    desk.fixture.write("private/pay.txt", "wages-5512\n");
    desk.restart(false).await;
    desk.run("Go").await;
    assert_eq!(desk.statuses().await[..3], [CallStatus::Refused; 3]);
    assert_eq!(desk.fixture.read(".claude/settings.json"), settings);
    assert!(!desk.model.requests()[5].contains("5512"));
}

#[tokio::test]
async fn an_argument_that_a_tool_lacks_is_named() {
    let call = Step::call("glob", json!({ "pattern": "*", "newest_first": true }));
    let mut desk = Desk::new([call]).await;
    desk.run("Go").await;
    assert_has(&desk.model.requests()[1].last_result(), "[Ignored: newest_first. glob takes only");
}

#[tokio::test]
async fn doctor_names_a_folder_that_has_chats_and_is_gone() {
    let mut desk = Desk::new([]).await;
    desk.run("Hello").await;
    let old = desk.fixture.project();
    std::fs::rename(old, old.with_file_name("renamed")).unwrap();
    let checks = desk.engine.call(Doctor { project: None }).await.unwrap();
    let data = checks.iter().find(|check| check.name == "data").unwrap();
    assert_has(&data.detail, &format!("Work is kept for {}", old.display()));
}

#[tokio::test]
async fn an_import_in_the_instructions_is_no_way_round_a_deny_rule() {
    let mut desk = Desk::new([]).await;
    desk.fixture.config(json!({ "permission": { "read": { "private/*": "deny" } } }));
    desk.fixture.write("CLAUDE.md", "@private/pay.md @style.md");
    desk.fixture.write("private/pay.md", "wages-5512");
    desk.fixture.write("style.md", "Prices are whole cents.");
    desk.run("Go").await;
    let system = desk.model.requests()[0].system();
    assert!(system.contains("whole cents") && !system.contains("5512"), "{system}");
}
