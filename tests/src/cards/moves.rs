//! Chats, undo and cards after the project's folder or the data folder has moved.

use std::path::PathBuf;

use porthole_engine::{Engine, Options};
use porthole_protocol::request::*;
use porthole_testkit::Step;

use super::*;
use crate::desk::{assert_has, bash, write};

/// A chat that wrote `chat.txt`, and a card in Review that wrote `card.txt`.
async fn with_work() -> (Desk, Card) {
    let done = || Step::text("Done.");
    let steps = [bash("echo chat > chat.txt"), done(), write("card.txt", "card\n"), done()];
    let mut desk = Desk::with_git(steps).await;
    desk.engine.call(OpenProject { path: desk.fixture.project().to_owned() }).await.unwrap();
    desk.run("Write").await;
    let card = desk.work("Card", gated("test -e card.txt")).await;
    in_worktree(&card, "echo unsaved > unsaved.txt");
    (desk, card)
}

fn beside(desk: &Desk, name: &str) -> PathBuf {
    desk.fixture.project().with_file_name(name)
}

async fn assert_all_works_in(project: &Path, desk: &Desk, card: &Card) {
    let sessions = desk.engine.call(ListSessions { project: project.to_owned() }).await.unwrap();
    assert_eq!(sessions.len(), 2);
    let undo = Undo { session: desk.session(), turn: None, scope: UndoScope::Both };
    assert_eq!(desk.engine.call(undo).await.unwrap().files[0].path, project.join("chat.txt"));
    assert!(!project.join("chat.txt").exists());

    let card = desk.card_now(&Card { project: project.to_owned(), ..card.clone() }).await;
    assert_eq!(in_worktree(&card, "git status --porcelain"), "?? unsaved.txt\n");
    let diff = desk.engine.call(GetCardDiff { card: card.id.clone() }).await.unwrap();
    assert_eq!(diff[0].path, "card.txt");
    let changes = ListChanges { session: card.run.session.clone().unwrap() };
    assert_eq!(desk.engine.call(changes).await.unwrap()[0].path, "card.txt");
    desk.land(&card).await;
    assert_eq!(shell_in(project, "cat card.txt unsaved.txt"), "card\nunsaved\n");
    assert_eq!(shell_in(project, "git worktree list | wc -l").trim(), "1");
}

#[tokio::test]
async fn the_recent_list_follows_a_rename() {
    let (desk, card) = with_work().await;
    desk.shell("mv \"$PWD\" ../renamed");
    let [recent] = desk.engine.call(ListProjects {}).await.unwrap().try_into().unwrap();
    assert_eq!(recent.path, beside(&desk, "renamed"));
    assert_eq!(recent.moved_from.as_deref(), Some(desk.fixture.project()));
    assert_all_works_in(&recent.path, &desk, &card).await;
}

#[tokio::test]
async fn a_project_is_followed_when_it_is_opened_though_the_data_folder_has_moved_too() {
    let (mut desk, card) = with_work().await;
    desk.engine.shutdown().await;
    let (home, project) = (beside(&desk, "new-home"), beside(&desk, "deep/shop"));
    std::fs::rename(desk.fixture.home(), &home).unwrap();
    desk.shell("mkdir ../deep; mv \"$PWD\" ../deep/shop");
    desk.engine = Engine::start(Options { home: Some(home), ..Options::default() }).await.unwrap();
    desk.engine.call(OpenProject { path: project.clone() }).await.unwrap();
    assert_all_works_in(&project, &desk, &card).await;
}

#[tokio::test]
async fn a_moved_data_folder_is_noticed_at_the_start() {
    let (mut desk, card) = with_work().await;
    let example = desk.engine.call(CopyExample {}).await.unwrap();
    desk.engine.shutdown().await;
    let home = beside(&desk, "new-home");
    std::fs::rename(desk.fixture.home(), &home).unwrap();
    let options = Options { home: Some(home.clone()), ..Options::default() };
    desk.engine = Engine::start(options).await.unwrap();
    let recent = desk.engine.call(ListProjects {}).await.unwrap();
    assert_eq!(recent[0].path, home.join(example.path.strip_prefix(desk.fixture.home()).unwrap()));
    assert_all_works_in(desk.fixture.project(), &desk, &card).await;
}

#[tokio::test]
async fn a_copy_gets_the_work_only_by_hand_and_only_without_cards_of_its_own() {
    let (desk, card) = with_work().await;
    let (from, to) = (desk.fixture.project().to_owned(), beside(&desk, "copy"));
    desk.shell("cp -a . ../copy; rm -rf \"$PWD\"");
    desk.engine.call(OpenProject { path: to.clone() }).await.unwrap();
    assert_eq!(desk.engine.call(ListSessions { project: to.clone() }).await.unwrap(), []);

    let fields = CardFields { title: Some("Other".to_owned()), ..plain() };
    let add = AddCard { project: to.clone(), column: None, lane: None, fields };
    let other = desk.engine.call(add).await.unwrap();
    let by_hand = MoveProject { from, to: to.clone() };
    assert_has(&desk.engine.call(by_hand.clone()).await.unwrap_err().message, "have cards");
    desk.engine.call(DeleteCard { card: other.id }).await.unwrap();
    desk.engine.call(by_hand).await.unwrap();
    assert_all_works_in(&to, &desk, &card).await;
}
