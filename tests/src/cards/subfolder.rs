//! A project that is a subfolder of its repository.

use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

async fn monorepo(steps: impl IntoIterator<Item = Step>) -> Desk {
    let desk = Desk::with_git(steps).await;
    let read = json!({ "apps/web/private/*": "deny", "public/*": "deny" });
    let config = json!({ "gate": "false", "permission": { "read": read } });
    desk.fixture.write("porthole.json", config.to_string());
    desk.fixture.write("AGENTS.md", "Prices are whole cents.");
    desk.fixture
        .write(".claude/skills/brew/SKILL.md", "---\ndescription: Tea\n---\nThree minutes.");
    desk.fixture.write("apps/web/private/pay.txt", "wages");
    desk.fixture.write("apps/web/public/menu.txt", "teas");
    desk.shell("git add .; git commit -qm Apps");
    desk
}

#[tokio::test]
async fn the_roots_instructions_skills_and_rules_hold_in_a_card() {
    let skill = Step::call("skill", json!({ "name": "brew" }));
    let desk = monorepo([skill, read("private/pay.txt"), read("public/menu.txt")]).await;
    let project = desk.fixture.project().join("apps/web");
    let fields = CardFields { title: Some("Look".to_owned()), ..plain() };
    let add = AddCard { project, column: None, lane: None, fields };
    let card = desk.go_on(&desk.engine.call(add).await.unwrap()).await;

    assert_eq!(card.run.status, CardStatus::Review);
    let request = desk.model.requests().pop().unwrap();
    assert_has(&request.system(), "whole cents");
    let results = request.results();
    assert_has(&results[0], "Three minutes");
    assert_has(&results[1], "apps/web/private/*");
    assert_has(&results[2], "teas");
}

#[tokio::test]
async fn an_edit_to_the_roots_config_is_asked_about_under_every_preset() {
    let mut desk = monorepo([write("../opencode.json", "{}")]).await;
    desk.choices.preset = Some(Preset::AutoAll);
    let project = desk.fixture.project().join("apps/web");
    desk.submit(request::SendPrompt { project, ..desk.request("Loosen it") }).await;
    let ask = desk.answer(Answer::Refuse { reason: None }).await;
    assert_has(&format!("{ask:?}"), "It decides what agents may do");
}
