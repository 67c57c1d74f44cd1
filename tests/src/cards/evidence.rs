//! Evidence says when it no longer describes its card.

use porthole_protocol::request::{MoveCard, Redo, StopCard, Undo};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

impl Desk {
    async fn outdated(&self, card: &Card) -> Option<Outdated> {
        self.card_now(card).await.run.evidence.unwrap().outdated
    }

    async fn drag(&self, card: &Card, role: ColumnRole) {
        let boards = ListBoards { project: card.project.clone() };
        let board = self.engine.call(boards).await.unwrap().boards.remove(0);
        let column = board.first_column(role).unwrap().id.clone();
        let request = MoveCard { card: card.id.clone(), column, lane: None, before: None };
        self.engine.call(request).await.unwrap();
    }
}

#[tokio::test]
async fn a_run_that_is_stopped_outdates_it_until_one_finishes() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("grep a a.txt")).await;
    assert_eq!(desk.outdated(&card).await, None);

    desk.model.push(bash("echo b > a.txt"));
    desk.model.push(Step::hang());
    desk.send_back(&card, "Again").await;
    desk.model.request(3).await;
    assert_eq!(desk.outdated(&card).await, Some(Outdated::RanAgain));
    desk.engine.call(StopCard { card: card.id.clone() }).await.unwrap();
    desk.drag(&card, ColumnRole::Review).await;
    assert_eq!(desk.outdated(&card).await, Some(Outdated::FilesChanged));

    desk.model.push(bash("echo aa > a.txt"));
    desk.go_on(&card).await;
    assert_eq!(desk.outdated(&card).await, None);
}

#[tokio::test]
async fn it_follows_undo_redo_and_the_persons_own_edits() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("test -f a.txt")).await;
    let session = card.run.session.clone().unwrap();
    let undo = Undo { session: session.clone(), turn: None, scope: UndoScope::Files };
    desk.engine.call(undo).await.unwrap();
    assert_eq!(desk.outdated(&card).await, Some(Outdated::FilesChanged));
    assert_eq!(desk.card_now(&card).await.run.changed.files, 0);

    desk.engine.call(Redo { session }).await.unwrap();
    assert_eq!(desk.outdated(&card).await, None);
    in_worktree(&card, "echo mine > a.txt");
    assert_eq!(desk.outdated(&card).await, Some(Outdated::FilesChanged));
}

#[tokio::test]
async fn with_no_git_an_undo_outdates_it() {
    let desk = Desk::new([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("test -f a.txt")).await;
    assert_eq!(desk.outdated(&card).await, None);
    let session = card.run.session.clone().unwrap();
    desk.engine.call(Undo { session, turn: None, scope: UndoScope::Files }).await.unwrap();
    assert_eq!(desk.outdated(&card).await, Some(Outdated::FilesChanged));
}

#[tokio::test]
async fn another_gate_of_the_card_or_of_the_project_outdates_it() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    desk.fixture.config(json!({ "gate": "true" }));
    let card = desk.work("Add a", plain()).await;
    desk.fixture.config(json!({ "gate": "false" }));
    assert_eq!(desk.outdated(&card).await, Some(Outdated::GateChanged));
    desk.edit_card(&card, gated("true")).await;
    assert_eq!(desk.outdated(&card).await, None);
    desk.edit_card(&card, gated("test -f b.txt")).await;
    assert_eq!(desk.outdated(&card).await, Some(Outdated::GateChanged));
}

#[tokio::test]
async fn a_conflict_is_not_lost_by_a_drag_to_the_backlog_and_back() {
    let desk = Desk::with_git([bash("echo two > f.txt")]).await;
    let card = desk.work("Two", gated("true")).await;
    desk.shell("echo three > f.txt; git commit -qam Three");
    desk.merge_card(&card).await.unwrap();
    desk.drag(&card, ColumnRole::Backlog).await;
    desk.drag(&card, ColumnRole::Review).await;
    assert_eq!(desk.outdated(&card).await, Some(Outdated::Conflict));
}

#[tokio::test]
async fn a_rebase_that_no_gate_saw_is_not_called_checked() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", gated("true")).await;
    desk.shell("echo two > f.txt; git commit -qam Two");
    desk.install_hook(".git/hooks/pre-commit", "false");
    desk.merge_card(&card).await.unwrap_err();
    assert_eq!(desk.outdated(&card).await, Some(Outdated::FilesChanged));
}
