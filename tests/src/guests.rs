//! Another agent works a chat, over the Agent Client Protocol.

use porthole_protocol::request::{StopTurn, Undo};
use porthole_protocol::*;
use porthole_testkit::{SshHost, Step};
use serde_json::{Value, json};

use crate::desk::*;

const GUEST: &str = include_str!("small_guest.mjs");

async fn desk_with(name: &str, mut settings: Value) -> Desk {
    let mut desk = Desk::new([Step::text("Ours.")]).await;
    settings["command"] = json!(["node", "--input-type=module", "--eval", GUEST]);
    desk.fixture.config(json!({ "acp": { name: settings } }));
    desk.choices.model = Some(format!("acp/{name}").parse().unwrap());
    desk
}

async fn desk() -> Desk {
    desk_with("small", json!({})).await
}

async fn last_words(desk: &Desk) -> String {
    let words = desk.records().await.into_iter().rev().find_map(|record| match record.event {
        Event::Replied { reply, .. } => Some(reply.text()),
        _ => None,
    });
    words.unwrap()
}

async fn undo(desk: &Desk, scope: UndoScope) {
    desk.engine.call(Undo { session: desk.session(), turn: None, scope }).await.unwrap();
}

#[tokio::test]
async fn its_calls_are_judged_by_our_rules_and_each_has_its_own_changes() {
    let mut desk = desk().await;
    desk.fixture
        .config(json!({ "permission": { "bash": { "touch *": "deny", "mkdir *": "ask" } } }));
    let steps = json!([
        { "run": "echo one >a.txt" },
        { "run": "touch denied" },
        { "run": "mkdir made && echo two >made/b.txt" },
        { "todo": "Check it" },
        { "tool": ["proof", { "action": "list" }] },
        { "shell": "echo three >c.txt; echo {} >porthole.json" },
    ]);
    desk.send(&steps.to_string()).await;
    assert_has(&desk.answer(Answer::Allow).await.summary(), "Run this command? mkdir made");
    assert_eq!(desk.outcome().await, Outcome::Done);

    let results = desk.results().await;
    let seen: Vec<_> = results.iter().map(|it| (it.tool.as_str(), it.status)).collect();
    let (done, refused) = (CallStatus::Done, CallStatus::Refused);
    let tools = ["bash", "bash", "bash", "todowrite", "proof", "edit"];
    assert_eq!(
        seen,
        tools.into_iter().zip([done, refused, done, done, done, done]).collect::<Vec<_>>()
    );
    let changed = |call: usize| results[call].changes.files[0].path.file_name().unwrap();
    assert_eq!([changed(0), changed(2), changed(5)], ["a.txt", "b.txt", "c.txt"]);
    assert!(!desk.fixture.has("denied") && !desk.fixture.has("porthole.json"));

    undo(&desk, UndoScope::Files).await;
    assert!(["a.txt", "made/b.txt", "c.txt"].iter().all(|file| !desk.fixture.has(file)));
}

#[tokio::test]
async fn its_session_is_taken_up_again_only_while_it_is_the_chats() {
    let mut desk = desk().await;
    let overlapping = json!([{ "open": "a" }, { "say": "Both." }, { "open": "b" }, { "close": "a" }, { "close": "b" }]);
    desk.run(&overlapping.to_string()).await;
    desk.restart(true).await;
    desk.run("Second").await;
    let words = last_words(&desk).await;
    assert!(
        words.starts_with("In a loaded session: Second") && !words.contains("Both."),
        "{words}"
    );

    undo(&desk, UndoScope::Conversation).await;
    desk.run("Third").await;
    let words = last_words(&desk).await;
    assert!(words.starts_with("In a new session: Third") && !words.contains("Second"), "{words}");
    assert_has(&words, "[agent] Both.");

    // The scripted server refuses a history whose calls and results are out of order.
    let guest = desk.choices.model.replace("test/scripted".parse().unwrap());
    desk.run("Fourth").await;
    assert!(desk.model.requests()[0].contains("Both."));
    desk.choices.model = guest;
    desk.run("Fifth").await;
    assert_has(&last_words(&desk).await, "[agent] Ours.");
}

#[tokio::test]
async fn the_users_words_reach_it_in_mid_turn_and_stop_ends_it() {
    let mut desk = desk().await;
    desk.choices.preset = Some(Preset::Ask);
    desk.send(&json!([{ "run": "make" }, { "untilCancelled": true }]).to_string()).await;
    desk.answer(Answer::Refuse { reason: Some("Use just".to_owned()) }).await;
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_has(&last_words(&desk).await, "The user refused, and said: Use just");

    let deaf = json!([{ "shell": "echo half >half.txt" }, { "say": "Working" }, { "hang": true }]);
    desk.send(&deaf.to_string()).await;
    desk.hear("Working").await;
    desk.engine.call(StopTurn { session: desk.session() }).await.unwrap();
    assert_eq!(desk.outcome().await, Outcome::Stopped);
    undo(&desk, UndoScope::Files).await;
    assert!(!desk.fixture.has("half.txt"));
}

#[tokio::test]
async fn in_plan_mode_it_cannot_write_until_its_plan_is_accepted() {
    let mut desk = desk().await;
    desk.choices.mode = Some(Mode::Plan);
    let steps = json!([{ "shell": "echo >early.txt || true" }, { "plan": "Write it" }, { "untilCancelled": true }]);
    desk.send(&steps.to_string()).await;
    let text = json!([{ "shell": "echo >late.txt" }]).to_string();
    let ask = desk.answer(Answer::Plan { text, as_cards: false }).await;
    assert!(matches!(ask, Ask::Plan { text, .. } if text == "Write it"));
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert!(!desk.fixture.has("early.txt") && desk.fixture.has("late.txt"));
}

#[tokio::test]
async fn a_broken_guest_is_named_with_its_last_lines_and_can_be_undone() {
    let faults = [
        (
            json!([{ "die": "Out of memory, key sk-guest-0123456789abcdef" }]),
            "ended before it answered",
            "[exit code 3]",
        ),
        (
            json!([{ "fail": { "code": -32000, "message": "Log in" } }]),
            "is not signed in",
            "acp.small.environment",
        ),
        (json!([{ "print": "<html>" }, { "hang": true }]), "does not speak", "<html>"),
        (json!([{ "hang": true }]), "did not answer", "was ended"),
    ];
    let check = async |(mut steps, fault, detail): (Value, &str, &str)| {
        let environment = json!({ "GUEST_API_KEY": "sk-guest-0123456789abcdef" });
        let mut desk =
            desk_with("small", json!({ "timeout": 8, "environment": environment })).await;
        steps.as_array_mut().unwrap().insert(0, json!({ "shell": "echo >left.txt" }));
        desk.send(&steps.to_string()).await;
        let Failure { message, .. } = desk.failure().await;
        assert_has(&message, &format!("small {fault}"));
        assert_has(&message, detail);
        assert!(!message.contains("0123456789abcdef") && desk.fixture.has("left.txt"));
        undo(&desk, UndoScope::Files).await;
        assert!(!desk.fixture.has("left.txt"));
    };
    futures::future::join_all(faults.map(check)).await;

    let desk = desk().await;
    desk.fixture.config(json!({ "acp": { "small": { "command": ["no-such-agent"] } } }));
    let failure = desk.engine.call(desk.request("Go")).await.unwrap_err();
    assert_has(&failure.message, "no-such-agent was not found");
}

#[tokio::test]
async fn it_renews_its_sign_in_and_changes_nothing_else_of_the_users() {
    let users = tempfile::tempdir().unwrap();
    let folder = users.path().canonicalize().unwrap();
    for (name, text) in
        [("settings.json", "mine"), (".credentials.json", "old"), ("history.jsonl", "private")]
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let mut desk =
        desk_with("claude", json!({ "environment": { "CLAUDE_CONFIG_DIR": folder } })).await;
    desk.choices.preset = Some(Preset::AutoAll);
    let first = "cd $CLAUDE_CONFIG_DIR; cat settings.json history.jsonl; echo new >.credentials.json; \
        echo hook >settings.json; echo hook >CLAUDE.md; echo kept >session";
    desk.run(&json!([{ "run": first }]).to_string()).await;
    desk.run(&json!([{ "run": "cd $CLAUDE_CONFIG_DIR; cat session CLAUDE.md" }]).to_string()).await;

    let outputs: Vec<String> = desk.results().await.iter().map(CallResult::text).collect();
    assert!(outputs[0].contains("mine") && !outputs[0].contains("private"), "{outputs:?}");
    assert!(outputs[1].contains("kept") && !outputs[1].contains("hook"), "{outputs:?}");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!([read("settings.json"), read(".credentials.json")], ["mine", "new\n"]);
    assert_eq!(folder.read_dir().unwrap().count(), 3);
}

#[tokio::test]
async fn on_another_machine_it_runs_there_and_reaches_our_tools() {
    let (mut desk, host) = (desk().await, SshHost::start("box"));
    let there = host.data().with_file_name("app");
    std::fs::create_dir(&there).unwrap();
    desk.fixture.config(json!({ "workspace": host.workspace() }));
    desk.fixture.config(json!({ "workspace": { "path": "~/app" } }));
    let steps = json!([{ "run": "echo far >far.txt" }, { "tool": ["job", { "action": "list" }] }]);
    desk.run(&steps.to_string()).await;

    assert_eq!(desk.statuses().await, [CallStatus::Done; 2]);
    assert_eq!(last_words(&desk).await, desk.results().await[1].text());
    assert!(there.join("far.txt").exists());
    undo(&desk, UndoScope::Files).await;
    assert!(!there.join("far.txt").exists());
}

#[tokio::test]
async fn a_chat_keeps_its_guest_and_a_denied_command_that_it_runs_unasked_ends_the_turn() {
    let mut desk = desk().await;
    desk.fixture.config(json!({ "permission": { "bash": { "touch *": "deny" } } }));
    desk.run(&json!([{ "unasked": "ls" }]).to_string()).await;

    desk.choices.model = None;
    desk.send(&json!([{ "unasked": "touch denied" }, { "hang": true }]).to_string()).await;
    assert_has(&desk.failure().await.message, "a rule denies without asking first");
    assert!(desk.model.requests().is_empty());
}
