use porthole_protocol::request::{
    AnswerAsk, GetCardDiff, ListChanges, SendCardBack, SendPrompt, StopCard, Undo, UpdateCard,
};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

#[tokio::test]
async fn a_card_works_apart_and_comes_back_with_evidence() {
    let desk = Desk::with_git([write("a.txt", "a\n"), Step::text("All tests pass.")]).await;
    desk.fixture.write(".env", "KEY=1\n");
    desk.fixture.config(json!({ "kanban": { "setup": "echo $PORT > port" } }));
    let card = desk.work("Add a", gated("grep KEY .env && grep -E '^[0-9]+$' port")).await;

    assert_eq!((card.role, &card.run.status), (ColumnRole::Review, &CardStatus::Review));
    assert_eq!(desk.shell("git status --porcelain"), "?? .env\n");
    assert_eq!(
        (card.run.steps, card.run.changed),
        (2, ChangeCounts { added: 1, removed: 0, files: 1 })
    );
    let evidence = card.run.evidence.unwrap();
    assert!(evidence.gate.unwrap().passed);
    assert_eq!(evidence.summary, "All tests pass.");
    let commit = evidence.commit.unwrap();
    assert_eq!(
        desk.shell(&format!("git show --format=%s --name-only {commit}")),
        "Add a\n\na.txt\n"
    );
}

#[tokio::test]
async fn three_run_at_once_and_the_fourth_waits_for_a_place() {
    let desk = Desk::with_git([Step::hang(), Step::hang(), Step::hang()]).await;
    let mut cards = Vec::new();
    for title in ["A", "B", "C", "D"] {
        cards.push(desk.start_card(&desk.write_card(title, plain()).await).await);
    }
    desk.model.request(2).await;
    assert_eq!(desk.card_now(&cards[3]).await.run.status, CardStatus::Queued);

    let stopped = desk.engine.call(StopCard { card: cards[0].id.clone() }).await.unwrap();
    assert_eq!((stopped.role, stopped.run.status), (ColumnRole::Backlog, CardStatus::Idle));
    assert_eq!(desk.at_rest(&cards[3]).await.run.status, CardStatus::Review);
    desk.engine.shutdown().await;
}

#[tokio::test]
async fn a_card_starts_on_top_of_those_it_waits_for() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let first = desk.work("First", plain()).await;
    let after = CardFields { after: Some(vec![first.number]), ..gated("test -f a.txt") };
    let second = desk.work("Second", after).await;
    assert_eq!((&second.run.status, &second.run.worktree), (&CardStatus::Blocked, &None));

    desk.land(&first).await;
    assert_eq!(desk.at_rest(&second).await.run.status, CardStatus::Review);
}

#[tokio::test]
async fn its_scope_holds_for_it_and_its_subagents_and_strays_are_noted() {
    let task = json!({ "description": "Help", "prompt": "Go", "subagent_type": "general" });
    let desk = Desk::with_git([
        write("out.txt", "x"),
        Step::call("task", task),
        write("by-child.txt", "x"),
        write("src/child.txt", "x"),
    ])
    .await;
    desk.fixture.write("stray.sh", "touch stray.txt\n");
    desk.shell("git add .; git commit -qm Script");
    let scope = CardScope {
        files: vec!["src".into()],
        context: vec!["f.txt".into()],
        ..Default::default()
    };
    let card = desk.work("Scoped", CardFields { scope: Some(scope), ..gated("sh stray.sh") }).await;

    assert_has(&desk.model.requests()[0].user_texts()[0], "Read these first: f.txt");
    assert_eq!(in_worktree(&card, "git diff --name-only main"), "src/child.txt\nstray.txt\n");
    assert_eq!(card.run.evidence.unwrap().notes, ["Changed outside its scope: stray.txt"]);
}

#[tokio::test]
async fn a_budget_stops_it_until_it_is_raised() {
    let desk = Desk::with_git([write("a", "a"), write("b", "b")]).await;
    let steps = |most| choosing(TurnOptions { max_steps: Some(most), ..TurnOptions::default() });
    let card = desk.work("Long", steps(1)).await;
    assert_eq!((&card.run.status, card.run.changed.files), (&CardStatus::OverBudget, 1));
    assert_eq!(desk.go_on(&card).await.run.status, CardStatus::OverBudget);
    assert_eq!(desk.model.requests().len(), 1);

    desk.engine.call(UpdateCard { card: card.id.clone(), fields: steps(3) }).await.unwrap();
    let run = desk.go_on(&card).await.run;
    assert_eq!((run.status, run.steps, run.changed.files), (CardStatus::Review, 3, 2));
}

#[tokio::test]
async fn its_cost_counts_against_its_money() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let priced = json!({ "scripted": { "cost": { "input": 1000, "output": 1000 } } });
    desk.fixture.config(json!({ "provider": { "test": { "models": priced } } }));
    let run = desk
        .work("Dear", choosing(TurnOptions { max_cost: Some(0.01), ..TurnOptions::default() }))
        .await
        .run;
    assert_eq!((run.status, run.steps), (CardStatus::OverBudget, 1));
    assert!(run.cost.unwrap() > 0.01);
}

#[tokio::test]
async fn comments_and_prompts_send_it_back_to_its_own_worktree() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    let place = DiffPlace { path: "a.txt".into(), line: 1, removed: false };
    let lines = vec![LineComment { place, text: "Louder".into() }];
    desk.engine
        .call(SendCardBack { card: card.id.clone(), text: String::new(), lines })
        .await
        .unwrap();
    desk.at_rest(&card).await;
    assert_eq!(desk.last_prompt(), "Act on these comments:\n- a.txt:1: Louder");

    desk.model.push(write("b.txt", "b\n"));
    let session = card.run.session.clone().unwrap();
    let prompt = SendPrompt { session: Some(session.clone()), ..desk.request("And b") };
    desk.engine.call(prompt).await.unwrap();
    assert_eq!(desk.at_rest(&card).await.run.changed.files, 2);
    assert_eq!(desk.last_prompt(), "And b");

    let undo = Undo { session: session.clone(), turn: None, scope: UndoScope::Both };
    desk.engine.call(undo).await.unwrap();
    let diff = desk.engine.call(GetCardDiff { card: card.id }).await.unwrap();
    assert_eq!(diff.iter().map(|file| &file.path).collect::<Vec<_>>(), ["a.txt"]);
    assert_eq!(desk.engine.call(ListChanges { session }).await.unwrap(), diff);
}

#[tokio::test]
async fn packages_are_installed_only_with_consent() {
    let line = "npm install --no-package-lock";
    let install = Step::call("bash", json!({ "command": line, "network": true }));
    let desk = Desk::with_git([install]).await;
    let package = json!({ "dependencies": {}, "scripts": { "prepare": "touch installed" } });
    desk.fixture.write("package.json", package.to_string());
    desk.fixture.write(".npmrc", "offline=true\naudit=false\nupdate-notifier=false\n");
    desk.shell("git add .; git commit -qm Package");
    let card = desk.start_card(&desk.write_card("First", plain()).await).await;
    let card = desk.card_when(&card, |run| run.status == CardStatus::Waiting).await;
    assert_has(&desk.last_prompt(), line);
    in_worktree(&card, "test ! -e installed");

    let mut inbox = desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
    let Update::Inbox { mut items, .. } = next_of(&mut inbox).await else { panic!("no inbox") };
    let InboxItem { session, id, .. } = items.remove(0);
    desk.engine.call(AnswerAsk { session, id, answer: Answer::Always }).await.unwrap();
    desk.at_rest(&card).await;
    let second = desk.work("Second", plain()).await;
    in_worktree(&second, "test -e installed");
    assert_eq!(second.run.changed.files, 0);
}

#[tokio::test]
async fn with_no_git_cards_run_one_at_a_time_in_place() {
    let (held, release) = write("a.txt", "a\n").held();
    let desk = Desk::new([held]).await;
    let first = desk.start_card(&desk.write_card("First", plain()).await).await;
    let second = desk.start_card(&desk.write_card("Second", gated("test -f a.txt")).await).await;
    desk.card_when(&first, |run| run.status == CardStatus::Working).await;
    assert_eq!(desk.card_now(&second).await.run.status, CardStatus::Queued);

    release.release();
    assert_eq!(desk.at_rest(&second).await.run.status, CardStatus::Review);
    let run = desk.card_now(&first).await.run;
    assert_eq!((run.worktree, run.changed.files), (None, 1));
    assert_eq!(desk.merge_card(&first).await, Ok(MergeResult::Merged { commit: None }));
}

#[tokio::test]
async fn a_card_whose_subagent_took_its_steps_is_over_budget() {
    let task = Step::call("task", json!({ "description": "A part", "prompt": "Look" }));
    let desk = Desk::with_git([task, Step::text("Seen.")]).await;
    let choices = Some(TurnOptions { max_steps: Some(2), ..TurnOptions::default() });
    let run = desk.work("One", CardFields { choices, ..CardFields::default() }).await.run;
    assert_eq!((run.status, run.steps), (CardStatus::OverBudget, 2));
}

#[tokio::test]
async fn a_card_follows_the_work_that_it_waits_for_when_the_branch_was_switched() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let first = desk.work("First", plain()).await;
    let after = || CardFields { after: Some(vec![first.number]), ..gated("test -f a.txt") };
    let second = desk.work("Second", after()).await;
    desk.shell("git switch -qc side");
    desk.land(&first).await;
    let run = desk.at_rest(&second).await.run;
    assert_eq!((run.status, run.base_branch.as_deref()), (CardStatus::Review, Some("main")));

    desk.shell("git merge -q main");
    assert_eq!(desk.work("Third", after()).await.run.base_branch.as_deref(), Some("side"));
}
