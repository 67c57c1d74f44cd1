//! Skills, commands, conventions and the instructions of subfolders.

use porthole_protocol::request::ListPromptCompletions;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

#[tokio::test]
async fn a_skill_is_listed_loaded_on_demand_and_read_anew_each_turn() {
    let load = || [Step::call("skill", json!({ "name": "deploy" })), Step::text("Done.")];
    let mut desk = Desk::new([load(), load()].into_iter().flatten()).await;
    let skill =
        |key| format!("\u{feff}---\r\ndescription: How to ship\r\n---\r\nTurn the {key} key.");
    desk.fixture.write(".opencode/skill/deploy/SKILL.md", skill("blue"));
    desk.fixture.write(".opencode/skill/broken/SKILL.md", "---\ndescription: never closed");
    desk.run("Ship").await;
    desk.fixture.write(".opencode/skill/deploy/SKILL.md", skill("red"));
    desk.run("Again").await;

    let requests = desk.model.requests();
    assert!(requests[0].contains("deploy: How to ship") && !requests[0].contains("blue key"));
    assert_has(&requests[1].last_result(), "blue key");
    assert_has(&requests[3].last_result(), "red key");
}

#[tokio::test]
async fn commands_and_subagents_are_suggested_and_expanded() {
    let mut desk = Desk::new([]).await;
    desk.fixture.write(".claude/commands/review.md", "Review $1 for $2.");
    desk.fixture.config(json!({ "agent": { "general": { "hidden": true } } }));
    let project = desk.fixture.project().to_owned();
    let shortcuts = desk.engine.call(ListPromptCompletions { project }).await.unwrap();
    assert_eq!(shortcuts.commands[0].name, "review");
    assert_eq!(shortcuts.subagents.iter().map(|it| &it.name).collect::<Vec<_>>(), ["explore"]);

    desk.run("/review cart.ts \"rounding errors\" with @explore.").await;
    let first = &desk.model.requests()[0];
    assert!(first.contains("Review cart.ts for rounding errors."));
    assert!(first.contains("with the task tool"));
}

#[tokio::test]
async fn a_subfolders_instructions_come_once_when_the_agent_first_works_there() {
    let steps =
        [read("top.txt"), read("api/deep/a.txt"), Step::text("Done."), read("api/deep/a.txt")];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("top.txt", "top");
    desk.fixture.write("api/deep/a.txt", "a");
    desk.fixture.write("api/AGENTS.md", "Routes are kebab-case.");
    desk.run("One").await;
    desk.run("Two").await;

    let told = desk.model.requests()[4].results();
    let mentions: Vec<bool> = told.iter().map(|text| text.contains("kebab-case")).collect();
    assert_eq!(mentions, [false, true, false]);
}

#[tokio::test]
async fn conventions_are_found_by_name_or_by_their_words() {
    let pull = |topic| Step::call("pull_conventions", json!({ "topic": topic }));
    let mut desk = Desk::new([pull("Forms"), pull("label"), pull("weather")]).await;
    desk.fixture.write(".porthole/conventions/forms.md", "Every field has a label.");
    desk.run("Go").await;

    let told = desk.model.requests()[3].results();
    assert_has(&told[0], "Every field");
    assert_has(&told[1], "Every field");
    assert_has(&told[2], "- forms");
}
