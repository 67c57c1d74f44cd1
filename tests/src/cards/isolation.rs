//! Nothing of a card reaches the person's branch or checkout, except by its merge.

use porthole_protocol::request::{
    DeleteSession, DiscardCardWork, ForkSession, ReplyToPost, SendPrompt,
};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

impl Desk {
    pub(super) async fn prompt_in(&self, session: &SessionId, text: &str) -> Result<(), Failure> {
        let prompt = SendPrompt { session: Some(session.clone()), ..self.request(text) };
        self.engine.call(prompt).await.map(drop)
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_script_moves_no_branch_and_drops_no_stash() {
    let script = "git add -A; git commit -qm Work; git branch -f main; git stash clear; echo $?";
    let desk = Desk::with_git([write("land.sh", script), bash("sh land.sh")]).await;
    desk.shell("echo mine > f.txt; git stash -q");
    let state = "git rev-parse main; git stash list; git status -s";
    let before = desk.shell(state);
    let card = desk.work("Land", plain()).await;
    assert_eq!(in_worktree(&card, "git log -1 --format=%s main"), "Work\n");
    assert_eq!(desk.shell(state), before);
}

#[tokio::test]
async fn the_chat_of_a_merged_card_and_a_fork_take_no_turn() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    let session = card.run.session.clone().unwrap();
    let fork = ForkSession { session: session.clone(), before: None };
    let fork = desk.engine.call(fork).await.unwrap().id;
    assert_has(&desk.prompt_in(&fork, "More").await.unwrap_err().message, "no worktree");
    desk.land(&card).await;
    assert_has(&desk.prompt_in(&session, "More").await.unwrap_err().message, "no worktree");
}

#[tokio::test]
async fn a_reply_to_the_blocker_of_a_discarded_card_is_refused() {
    let blocker = json!({ "kind": "blocker", "text": "Which price?" });
    let desk = Desk::with_git([Step::call("insight", blocker)]).await;
    let card = desk.work("Price it", plain()).await;
    desk.engine.call(DiscardCardWork { card: card.id }).await.unwrap();
    let mut inbox = desk.engine.subscribe(Topic::Inbox, 0).await.unwrap();
    let Update::Inbox { blockers, .. } = next_of(&mut inbox).await else { panic!("no inbox") };
    let post = blockers[0].id;
    let refusal = desk.engine.call(ReplyToPost { post, text: "Ten".into() }).await.unwrap_err();
    assert_has(&refusal.message, "no worktree");
}

#[tokio::test]
async fn an_undo_in_the_chat_of_a_merged_card_is_refused() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    desk.merge_card(&card).await.unwrap();
    let session = card.run.session.unwrap();
    let undo = porthole_protocol::request::Undo { session, turn: None, scope: UndoScope::Both };
    assert_has(&desk.engine.call(undo).await.unwrap_err().message, "no worktree");
}

#[tokio::test]
async fn plan_mode_holds_in_its_chat() {
    let mut desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("true")).await;
    desk.choices.mode = Some(Mode::Plan);
    desk.model.push(write("b.txt", "b\n"));
    desk.prompt_in(card.run.session.as_ref().unwrap(), "And b").await.unwrap();
    let run = desk.at_rest(&card).await.run;
    assert_eq!((run.steps, run.changed.files), (4, 1));
    assert!(run.evidence.unwrap().gate.unwrap().passed, "the same commit keeps its evidence");
}

#[tokio::test]
async fn its_budget_stays_spent_when_its_chat_is_deleted() {
    let desk = Desk::with_git([write("a", "a")]).await;
    let choices = TurnOptions { max_steps: Some(1), ..TurnOptions::default() };
    let card = desk.work("Long", choosing(choices)).await;
    desk.engine.call(DeleteSession { session: card.run.session.clone().unwrap() }).await.unwrap();
    assert_eq!(desk.go_on(&card).await.run.status, CardStatus::OverBudget);
    assert_eq!(desk.model.requests().len(), 1);
}

#[tokio::test]
async fn with_no_git_a_discard_takes_its_changes_back() {
    let desk = Desk::new([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    desk.fixture.write("mine.txt", "mine");
    assert!(desk.fixture.has("a.txt"));
    desk.engine.call(DiscardCardWork { card: card.id }).await.unwrap();
    assert!(!desk.fixture.has("a.txt") && desk.fixture.has("mine.txt"));
}

#[tokio::test]
async fn a_models_rehearsal_asks_before_it_installs() {
    let mut desk = Desk::with_git([write("a.txt", "a\n")]).await;
    desk.fixture.config(json!({ "kanban": { "setup": "true" }, "approval": "auto-all" }));
    desk.work("Add a", gated("true")).await;
    desk.model.push(Step::call("kanban", json!({ "action": "rehearse" })));
    desk.send("Rehearse").await;
    assert_has(&format!("{:?}", desk.asked().await.1), "Install the packages");
    desk.engine.shutdown().await;
}
