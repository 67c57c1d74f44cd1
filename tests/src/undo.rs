//! Taking turns back.

use porthole_protocol::request::*;
use porthole_protocol::*;
use porthole_testkit::Step;

use crate::desk::*;

/// The first turn edits `a.txt`. The second edits it again, and a command makes `built.txt`.
async fn after_two_turns() -> Desk {
    let steps = [
        read("a.txt"),
        edit("a.txt", "one", "ONE"),
        Step::text("First."),
        edit("a.txt", "five", "FIVE"),
        bash("echo x > built.txt"),
        Step::text("Second."),
    ];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("a.txt", "one\ntwo\nthree\nfour\nfive\n");
    desk.run("Turn one").await;
    desk.run("Turn two").await;
    desk
}

async fn undo(desk: &Desk, turn: Option<Seq>, scope: UndoScope) -> Changes {
    desk.engine.call(Undo { session: desk.session(), turn, scope }).await.unwrap()
}

async fn changed(desk: &Desk) -> Vec<String> {
    let diffs = desk.engine.call(ListChanges { session: desk.session() }).await.unwrap();
    diffs.iter().map(|diff| format!("{} +{} -{}", diff.path, diff.added, diff.removed)).collect()
}

#[tokio::test]
async fn undo_takes_back_the_files_and_the_conversation_and_keeps_the_persons_edit() {
    let mut desk = after_two_turns().await;
    desk.fixture.write("a.txt", "ONE\ntwo\nmine\nfour\nFIVE\n");
    undo(&desk, None, UndoScope::Both).await;

    assert_eq!(desk.fixture.read("a.txt"), "ONE\ntwo\nmine\nfour\nfive\n");
    assert!(!desk.fixture.has("built.txt"));
    desk.run("Turn three").await;
    assert_eq!(desk.model.requests().last().unwrap().user_texts(), ["Turn one", "Turn three"]);
    assert!(desk.engine.call(Redo { session: desk.session() }).await.is_err());
}

#[tokio::test]
async fn an_earlier_turn_takes_the_later_ones_with_it_and_redo_brings_all_back() {
    let desk = after_two_turns().await;
    assert_eq!(changed(&desk).await, ["a.txt +2 -2", "built.txt +1 -0"]);
    undo(&desk, Some(1), UndoScope::Both).await;
    assert_eq!(desk.fixture.read("a.txt"), "one\ntwo\nthree\nfour\nfive\n");
    assert_eq!(changed(&desk).await, [""; 0]);

    desk.engine.call(Redo { session: desk.session() }).await.unwrap();
    assert_eq!(desk.fixture.read("a.txt"), "ONE\ntwo\nthree\nfour\nFIVE\n");
    assert_eq!(changed(&desk).await, ["a.txt +2 -2", "built.txt +1 -0"]);
}

#[tokio::test]
async fn an_undo_that_collides_with_the_persons_edit_leaves_the_file_and_says_so() {
    let desk = after_two_turns().await;
    desk.fixture.write("a.txt", "ONE\ntwo\nthree\nfour\nmy own five\n");
    let changes = undo(&desk, None, UndoScope::Files).await;
    assert_has(&desk.fixture.read("a.txt"), "my own five");
    assert_eq!(changes.skipped[0].path, desk.fixture.project().join("a.txt"));
}

#[tokio::test]
async fn reverting_one_file_leaves_the_others_and_tells_the_model() {
    let mut desk = after_two_turns().await;
    let revert = RevertFile { session: desk.session(), path: "a.txt".to_owned() };
    desk.engine.call(revert).await.unwrap();
    assert_eq!(desk.fixture.read("a.txt"), "one\ntwo\nthree\nfour\nfive\n");
    assert_eq!(changed(&desk).await, ["built.txt +1 -0"]);

    desk.run("Go on").await;
    assert!(desk.model.requests().last().unwrap().contains("took back your changes"));
}

#[tokio::test]
async fn a_running_turn_cannot_be_undone() {
    let mut desk = Desk::new([Step::hang()]).await;
    desk.send("Work").await;
    let undo = Undo { session: desk.session(), turn: None, scope: UndoScope::Both };
    assert_eq!(desk.engine.call(undo).await.unwrap_err().code, ErrorCode::Busy);
}

#[tokio::test]
async fn redo_covers_what_an_undo_put_back_before_it_was_cut_off() {
    let desk = after_two_turns().await;
    std::fs::remove_file(desk.fixture.project().join("built.txt")).unwrap();
    undo(&desk, None, UndoScope::Both).await;
    desk.engine.call(Redo { session: desk.session() }).await.unwrap();
    assert_eq!(desk.fixture.read("built.txt"), "x\n");
}

async fn until(holds: impl Fn() -> bool) {
    let waiting = async {
        while !holds() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(120), waiting).await.unwrap();
}

#[tokio::test]
async fn changes_shows_the_chats_own_lines_as_they_are_on_disk_now() {
    let steps = [
        read("a.txt"),
        edit("a.txt", "one", "ONE"),
        bash("echo x > built.txt"),
        Step::text("First."),
        read("a.txt"),
        edit("a.txt", "five", "FIVE"),
        Step::text("Second."),
    ];
    let mut desk = Desk::new(steps).await;
    let original = "one\ntwo\nthree\nfour\nfive\n";
    desk.fixture.write("a.txt", original);
    desk.run("Turn one").await;
    desk.fixture.write("a.txt", "ONE\ntwo\nmine\nfour\nfive\n");
    desk.run("Turn two").await;
    assert_eq!(changed(&desk).await, ["a.txt +2 -2", "built.txt +1 -0"]);

    desk.fixture.write("a.txt", "ONE\nnext to it\nmine\nfour\nover it\n");
    desk.fixture.write("built.txt", "x\nmine\n");
    assert_eq!(changed(&desk).await, ["a.txt +1 -1", "built.txt +1 -0"]);

    desk.fixture.write("a.txt", original);
    std::fs::remove_file(desk.fixture.project().join("built.txt")).unwrap();
    assert_eq!(changed(&desk).await, [""; 0]);
}

#[tokio::test]
async fn what_a_job_writes_later_is_listed_and_undone_with_the_turn_that_started_it() {
    let line = "echo http://localhost:1; until [ -e go ]; do sleep 0.02; done; echo x > late.txt; : > done";
    let job = Step::call("bash", serde_json::json!({ "command": line, "background": true }));
    let mut desk = Desk::new([job, Step::text("Started."), Step::text("Nothing.")]).await;
    desk.run("Turn one").await;
    desk.run("Turn two").await;
    desk.fixture.write("go", "");
    until(|| desk.fixture.has("done")).await;
    assert_eq!(changed(&desk).await, ["done +0 -0", "late.txt +1 -0"]);

    undo(&desk, None, UndoScope::Both).await;
    assert!(desk.fixture.has("late.txt"));
    undo(&desk, None, UndoScope::Both).await;
    assert!(desk.fixture.has("go") && !desk.fixture.has("late.txt"));
    desk.engine.call(Redo { session: desk.session() }).await.unwrap();
    assert_eq!(changed(&desk).await, ["done +0 -0", "late.txt +1 -0"]);
}

#[tokio::test]
async fn what_was_displaced_comes_back_after_later_turns_and_beside_a_file_that_it_collides_with() {
    let mut desk = after_two_turns().await;
    undo(&desk, None, UndoScope::Both).await;
    desk.run("Turn three").await;
    desk.fixture.write("a.txt", "ONE\ntwo\nthree\nfour\nmine\n");

    let seq = desk.engine.call(ListDisplaced { session: desk.session() }).await.unwrap()[0].seq;
    let restore = RestoreDisplaced { session: desk.session(), seq, paths: Vec::new() };
    desk.engine.call(restore).await.unwrap();
    assert_eq!(desk.fixture.read("built.txt"), "x\n");
    assert_has(&desk.fixture.read("a.txt"), "mine");
    assert_has(&desk.fixture.read(&format!("a.txt.restored-{seq}")), "FIVE");
}
