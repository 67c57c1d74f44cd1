//! Closing a project ends all that runs for it.

use porthole_protocol::request::CloseProject;
use porthole_protocol::*;
use porthole_testkit::Step;
use serde_json::json;

use crate::desk::Desk;

#[tokio::test]
async fn it_stops_cards_and_their_jobs_and_starts_none_from_the_queue() {
    let command = "while :; do echo beat >> beats; sleep 0.05; done";
    let job = Step::call("bash", json!({ "command": command, "background": true }));
    let desk = Desk::with_git([job, Step::hang()]).await;
    desk.fixture.config(json!({ "kanban": { "parallel": 1 }, "approval": "auto-all" }));
    let mut cards = Vec::new();
    for title in ["One", "Two", "Three"] {
        cards.push(desk.start_card(&desk.write_card(title, CardFields::default()).await).await);
    }
    desk.model.request(1).await;

    desk.engine.call(CloseProject { path: desk.fixture.project().to_owned() }).await.unwrap();
    let beats = desk.card_now(&cards[0]).await.run.worktree.unwrap().join("beats");
    std::fs::remove_file(&beats).unwrap();
    desk.shell("sleep 0.3");
    assert!(!beats.exists());
    for card in &cards {
        let card = desk.card_now(card).await;
        assert_eq!((card.role, card.run.status), (ColumnRole::Backlog, CardStatus::Idle));
    }
    assert_eq!(desk.model.requests().len(), 2);
}
