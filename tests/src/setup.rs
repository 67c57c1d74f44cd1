//! The agent and the settings pages change agents, skills, loops and the config.

use porthole_protocol::request::{ChangeConfig, ListConfigEntries};
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::{Value, json};

use crate::desk::*;

const CONFIG: &str =
    "\u{feff}{\r\n  // Keep it short.\r\n  \"loops\": { \"auto\": false, },\r\n}\r\n";

async fn change(
    desk: &Desk,
    (action, kind, name): (ConfigAction, ConfigEntryKind, &str),
    value: Value,
) -> Result<FileDiff, Failure> {
    let change = ConfigChange { kind, name: name.to_owned(), action, value };
    desk.engine.call(ChangeConfig { project: desk.fixture.project().to_owned(), change }).await
}

#[tokio::test]
async fn a_new_skill_is_shown_as_a_diff_and_can_be_loaded_in_the_same_turn() {
    let skill = json!({
        "action": "create", "name": "brewing", "description": "For tea", "content": "Three minutes."
    });
    let steps =
        [Step::call("skill_manage", skill), Step::call("skill", json!({ "name": "brewing" }))];
    let mut desk = Desk::new(steps).await;
    desk.run("Remember how to brew").await;
    let Some(View::Diff { files }) = desk.results().await.remove(0).view else { panic!("no diff") };
    assert_eq!(files[0].path, ".porthole/skill/brewing/SKILL.md");
    assert_has(&desk.model.requests()[2].last_result(), "Three minutes.");
}

#[tokio::test]
async fn a_config_change_is_merged_and_keeps_the_file_as_it_was_written() {
    let update = json!({ "action": "update", "section": "loops_settings", "value": { "max_transitions": 9 } });
    let describe = json!({ "action": "describe", "section": "loops" });
    let steps = [Step::call("tfcode_config", update), Step::call("config", describe)];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("porthole.json", CONFIG);
    desk.choices.preset = Some(Preset::AutoAll);
    desk.send("Allow nine").await;
    desk.answer(Answer::Allow).await;
    assert_eq!(desk.outcome().await, Outcome::Done);

    let file = desk.fixture.read("porthole.json");
    assert!(file.starts_with("\u{feff}{\r\n  // Keep it short.\r\n"), "{file:?}");
    assert_eq!(file.matches('\n').count(), file.matches("\r\n").count());
    let described = desk.model.requests()[2].last_result();
    for wanted in ["max_step_repeats", "\"auto\": false", "\"max_transitions\": 9"] {
        assert_has(&described, wanted);
    }
}

#[tokio::test]
async fn an_update_changes_only_what_it_names() {
    let desk = Desk::new([]).await;
    let path = ".porthole/agent/taster.md";
    desk.fixture
        .write(path, "---\n# Warm on purpose\ntemperature: 0.9\ncolor: teal\n---\nTaste it.\n");
    let taster = |action| (action, ConfigEntryKind::Agent, "taster");
    change(&desk, taster(ConfigAction::Update), json!({ "color": "red" })).await.unwrap();
    assert_has(&desk.fixture.read(path), "# Warm on purpose\ntemperature: 0.9\n");

    let project = desk.fixture.project().to_owned();
    let agents = desk
        .engine
        .call(ListConfigEntries { project, kind: ConfigEntryKind::Agent })
        .await
        .unwrap();
    let value = &agents.iter().find(|agent| agent.name == "taster").unwrap().value;
    assert_eq!([&value["color"], &value["prompt"]], ["red", "Taste it."]);
    change(&desk, taster(ConfigAction::Delete), Value::Null).await.unwrap();
    assert!(!desk.fixture.has(path));
}

#[tokio::test]
async fn a_bad_change_names_its_cause_and_writes_nothing() {
    use ConfigAction::*;
    use ConfigEntryKind::*;
    let desk = Desk::new([]).await;
    desk.fixture.write("porthole.json", CONFIG);
    desk.fixture.write(".porthole/agent/taster.md", "Taste it.");
    let dangling = json!({ "steps": [{ "name": "boil", "prompt": "Boil", "agent": "nobody" }] });
    let cases = [
        ((Create, Agent, "../out"), json!({ "prompt": "Hi" }), "cannot be a name"),
        ((Create, Agent, "Taster"), json!({ "prompt": "Hi" }), "already"),
        ((Update, Agent, "build"), json!({ "prompt": "Hi" }), "read-only"),
        ((Update, Agent, "taster"), json!({ "temperature": "warm" }), "temperature"),
        ((Create, Skill, "brewing"), json!({ "content": "Hi" }), "needs a description"),
        ((Create, Loop, "brew"), dangling, "names no agent"),
        ((Create, Loop, "brew"), json!({ "steps": [] }), "1 to 50 steps"),
        ((Delete, Loop, "fix-bug"), Value::Null, "read-only"),
        ((Update, Section, "loops"), json!({ "max_transitions": "many" }), "max_transitions"),
        ((Update, Section, "aproval"), json!("ask"), "There is no section"),
    ];
    for (what, value, cause) in cases {
        assert_has(&change(&desk, what, value).await.unwrap_err().message, cause);
    }
    assert_eq!(desk.fixture.read("porthole.json"), CONFIG);
    assert_eq!(desk.fixture.read(".porthole/agent/taster.md"), "Taste it.");
    assert!(!desk.fixture.has(".porthole/out.md") && !desk.fixture.has(".porthole/skill"));
}

#[tokio::test]
async fn a_skill_that_a_subagent_creates_can_be_loaded_by_its_parent() {
    let task = json!({ "description": "Note", "prompt": "Note it", "subagent_type": "general" });
    let skill = json!({
        "action": "create", "name": "brewing", "description": "For tea", "content": "Three minutes."
    });
    let steps = [
        Step::call("task", task),
        Step::call("skill_manage", skill),
        Step::text("Noted."),
        Step::call("skill", json!({ "name": "brewing" })),
    ];
    let mut desk = Desk::new(steps).await;
    desk.run("Remember how to brew").await;
    assert_has(&desk.model.requests()[4].last_result(), "Three minutes.");
}
