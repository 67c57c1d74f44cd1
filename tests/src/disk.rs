//! Measuring and cleaning the data folder.

use porthole_protocol::request::{
    CleanDisk, CloseProject, CopyExample, MeasureDisk, StopTurn, Undo,
};
use porthole_protocol::{DiskPart, DiskUse, ErrorCode, UndoScope};
use porthole_testkit::Step;

use crate::desk::{Desk, assert_has, bash};

async fn measure(desk: &Desk, part: DiskPart) -> DiskUse {
    let uses = desk.engine.call(MeasureDisk {}).await.unwrap();
    uses.into_iter().find(|it| it.part == part).unwrap()
}

#[tokio::test]
async fn undo_works_again_for_what_is_done_after_the_checkpoints_were_cleared() {
    let steps =
        [bash("echo 1 >> a.txt"), Step::text("Done"), bash("echo 2 >> b.txt"), Step::text("Done")];
    let mut desk = Desk::new(steps).await;
    desk.fixture.write("a.txt", "a\n");
    desk.fixture.write("b.txt", "b\n");
    desk.run("Change a").await;
    assert!(measure(&desk, DiskPart::Checkpoints).await.spare_bytes > 0);

    desk.engine.call(CleanDisk { part: DiskPart::Checkpoints }).await.unwrap();
    assert_eq!(measure(&desk, DiskPart::Checkpoints).await.spare_bytes, 0);

    desk.run("Change b").await;
    let undo = Undo { session: desk.session(), turn: Some(1), scope: UndoScope::Files };
    let changes = desk.engine.call(undo).await.unwrap();
    assert_eq!(desk.fixture.read("b.txt"), "b\n");
    assert_eq!(desk.fixture.read("a.txt"), "a\n1\n");
    assert_eq!(changes.skipped.len(), 1, "undo says that it left a.txt");
}

#[tokio::test]
async fn only_the_copies_of_the_example_that_were_closed_go() {
    let desk = Desk::new([]).await;
    let closed = desk.engine.call(CopyExample {}).await.unwrap().path;
    let open = desk.engine.call(CopyExample {}).await.unwrap().path;
    std::os::unix::fs::symlink(desk.fixture.project(), closed.join("link")).unwrap();
    desk.fixture.write("mine.txt", "mine");
    desk.engine.call(CloseProject { path: closed.clone() }).await.unwrap();
    let before = measure(&desk, DiskPart::Examples).await;

    desk.engine.call(CleanDisk { part: DiskPart::Examples }).await.unwrap();
    assert!(!closed.exists() && open.exists() && desk.fixture.has("mine.txt"));
    assert_eq!(measure(&desk, DiskPart::Examples).await.bytes, before.bytes - before.spare_bytes);
}

#[tokio::test]
async fn nothing_is_cleaned_while_a_turn_runs() {
    let mut desk = Desk::new([Step::hang()]).await;
    desk.send("Think it over").await;
    let refusal = desk.engine.call(CleanDisk { part: DiskPart::Outputs }).await.unwrap_err();
    assert_eq!(refusal.code, ErrorCode::Busy);
    assert_has(&refusal.message, "Think it over");

    desk.engine.call(StopTurn { session: desk.session() }).await.unwrap();
    desk.engine.call(CleanDisk { part: DiskPart::Outputs }).await.unwrap();
}
