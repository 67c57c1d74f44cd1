//! Asking the person, and what their answers leave behind.

use porthole_protocol::request::*;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::*;

fn with_network(command: &str) -> Step {
    Step::call("bash", json!({ "command": command, "network": true }))
}

fn approval(ask: Ask) -> Approval {
    match ask {
        Ask::Approval { approval } => *approval,
        other => panic!("it asked {other:?}"),
    }
}

#[tokio::test]
async fn an_approval_shows_the_change_and_nothing_happens_before_it() {
    let mut desk = Desk::new([write("a.txt", "tea\n")]).await;
    desk.choices.preset = Some(Preset::AutoRead);
    desk.send("Go").await;
    let (id, ask) = desk.asked().await;

    let Some(View::Diff { files }) = approval(ask).preview else { panic!("no diff is shown") };
    assert_eq!(files[0].hunks[0].lines[0].text, "tea");
    assert!(!desk.fixture.has("a.txt"));
    let answer = AnswerAsk { session: Some(desk.session()), id, answer: Answer::Allow };
    desk.engine.call(answer.clone()).await.unwrap();
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_eq!(desk.fixture.read("a.txt"), "tea\n");
    assert_eq!(desk.engine.call(answer).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn the_reason_for_a_refusal_reaches_the_model() {
    let mut desk = Desk::new([with_network("touch made")]).await;
    desk.send("Go").await;
    let ask = desk.answer(Answer::Refuse { reason: Some("Work offline".to_owned()) }).await;

    assert_eq!(approval(ask).confinement, Some(Confinement::SandboxedWithNetwork));
    assert_eq!(desk.outcome().await, Outcome::Done);
    assert_has(&desk.model.requests()[1].last_result(), "Work offline");
    assert!(!desk.fixture.has("made"));
}

#[tokio::test]
async fn always_holds_after_a_restart_until_it_is_forgotten() {
    let steps = (0..3).flat_map(|_| [with_network("touch made"), Step::text("Done.")]);
    let mut desk = Desk::new(steps).await;
    desk.send("Go").await;
    let saved = approval(desk.answer(Answer::Always).await).always;
    desk.outcome().await;

    desk.restart(true).await;
    desk.new_chat();
    desk.run("Again").await;

    let project = desk.fixture.project().to_owned();
    let book = desk.engine.call(ListRules { project: project.clone() }).await.unwrap();
    assert_eq!(book.remembered, saved);
    for remembered in saved {
        desk.engine.call(ForgetAnswer { project: project.clone(), remembered }).await.unwrap();
    }
    desk.send("Once more").await;
    desk.asked().await;
}

#[tokio::test]
async fn the_web_asks_by_origin_and_can_be_switched_off() {
    let fetch = Step::call("webfetch", json!({ "url": "tea.example/menu?id=1" }));
    let mut desk = Desk::new([fetch]).await;
    desk.send("Go").await;
    let asked = approval(desk.answer(Answer::Refuse { reason: None }).await);
    assert_eq!(asked.label.subject, "https://tea.example/menu?id=1");
    assert_eq!(asked.always[0].pattern, "https://tea.example");
    desk.outcome().await;

    desk.fixture.config(json!({ "internet": false }));
    desk.run("Again").await;
    assert!(!desk.model.requests()[2].tools().contains(&"webfetch"));
}

#[tokio::test]
async fn with_nobody_to_ask_the_call_is_refused_and_the_turn_goes_on() {
    let mut desk = Desk::new([with_network("touch made"), write("a.txt", "a")]).await;
    desk.restart(false).await;
    desk.run("Go").await;
    assert_eq!(desk.statuses().await, [CallStatus::Refused, CallStatus::Done]);
    assert!(!desk.fixture.has("made"));
}

#[tokio::test]
async fn the_inbox_holds_an_ask_until_its_turn_is_stopped() {
    let mut desk = Desk::new([with_network("touch made")]).await;
    desk.send("Fetch the tea").await;
    let (id, _) = desk.asked().await;
    let mut inbox = desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
    let Update::Inbox { items, .. } = next_of(&mut inbox).await else { panic!("no inbox") };
    assert_eq!((&items[0].id, items[0].title.as_str()), (&id, "Fetch the tea"));

    desk.engine.call(StopTurn { session: desk.session() }).await.unwrap();
    assert_eq!(
        next_of(&mut inbox).await,
        Update::Inbox { items: Vec::new(), blockers: Vec::new() }
    );
    assert_eq!(desk.statuses().await, [CallStatus::Interrupted]);
}

#[tokio::test]
async fn a_question_takes_only_an_answer_of_its_kind() {
    let question = json!({ "questions": [{ "question": "Which tea?", "options": ["Sencha"] }] });
    let mut desk = Desk::new([Step::call("question", question)]).await;
    desk.send("Go").await;
    let (id, _) = desk.asked().await;

    let answer = |answer| AnswerAsk { session: Some(desk.session()), id: id.clone(), answer };
    assert!(desk.engine.call(answer(Answer::Allow)).await.is_err());
    let choices = vec![vec!["Assam".to_owned()]];
    desk.engine.call(answer(Answer::Choices { choices })).await.unwrap();
    desk.outcome().await;
    assert_has(&desk.model.requests()[1].last_result(), "Assam");
}

#[tokio::test]
async fn a_project_loosens_no_rule_until_it_is_trusted_and_again_when_it_changes() {
    let desk = Desk::new([]).await;
    let path = desk.fixture.project().to_owned();
    let verdict = async || {
        let (key, subject) = ("bash".to_owned(), "rm -r build".to_owned());
        let explain =
            Explain { project: path.clone(), key, subject, choices: TurnOptions::default() };
        desk.engine.call(explain).await.unwrap().action
    };
    desk.fixture.write("porthole.json", r#"{"permission": {"bash": {"rm *": "allow"}}}"#);
    assert_eq!(verdict().await, Action::Ask);

    let project = desk.engine.call(OpenProject { path: path.clone() }).await.unwrap();
    let Trust::Untrusted { fingerprint, .. } = project.trust else { panic!("it is trusted") };
    let trust = TrustProject { path: path.clone(), fingerprint: Some(fingerprint) };
    desk.engine.call(trust).await.unwrap();
    assert_eq!(verdict().await, Action::Allow);

    desk.fixture.write("porthole.json", r#"{"permission": {"bash": "allow"}}"#);
    assert_eq!(verdict().await, Action::Ask);
}

#[tokio::test]
async fn the_providers_key_reaches_no_result_and_no_event() {
    let mut desk = Desk::new([]).await;
    let config = desk.fixture.home().join("porthole.json").display().to_string();
    desk.fixture.write("show.sh", format!("env; cat {config}"));
    desk.model.push(read(&config));
    desk.model.push(bash("bash show.sh"));
    desk.choices.preset = Some(Preset::AutoAll);
    desk.run("Go").await;

    let log = serde_json::to_string(&desk.records().await).unwrap();
    assert_has(&log, "PATH=");
    assert!(!log.contains(porthole_testkit::Fixture::KEY));
}

#[tokio::test]
async fn a_tools_risk_is_explained_under_its_name_its_key_or_an_alias() {
    let desk = Desk::new([]).await;
    for (key, preset, expected) in [
        ("skill", Preset::Ask, Action::Allow),
        ("plan", Preset::Ask, Action::Allow),
        ("enter_worktree", Preset::Ask, Action::Allow),
        ("lsp", Preset::Ask, Action::Ask),
        ("lsp", Preset::AutoRead, Action::Allow),
        ("github_create_issue", Preset::AutoEdit, Action::Ask),
        ("screenshot", Preset::AutoAll, Action::Ask),
    ] {
        let explain = Explain {
            project: desk.fixture.project().to_owned(),
            key: key.to_owned(),
            subject: "any".to_owned(),
            choices: TurnOptions { preset: Some(preset), ..TurnOptions::default() },
        };
        assert_eq!(desk.engine.call(explain).await.unwrap().action, expected, "{key}");
    }
}
