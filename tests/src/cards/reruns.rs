//! What a card's agent is given when the card runs again, or is edited while it runs.

use porthole_protocol::request::{DiscardCardWork, Undo};
use porthole_testkit::Step;

use super::*;
use crate::desk::*;

fn saying(body: &str) -> CardFields {
    CardFields { body: Some(body.to_owned()), ..plain() }
}

#[tokio::test]
async fn after_an_undo_the_agent_is_given_the_card_again() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", saying("In lower case")).await;
    let session = card.run.session.clone().unwrap();
    desk.engine.call(Undo { session, turn: None, scope: UndoScope::Both }).await.unwrap();
    desk.send_back(&card, "Try again").await;
    desk.at_rest(&card).await;
    assert_has(
        &desk.last_prompt(),
        "Add a\n\nIn lower case\n\nAct on these comments:\n- Try again",
    );
}

#[tokio::test]
async fn after_a_discard_the_old_comments_are_no_orders() {
    let desk = Desk::with_git([write("a.txt", "a\n")]).await;
    let card = desk.work("Add a", plain()).await;
    let first_prompt = desk.last_prompt();
    desk.send_back(&card, "Louder").await;
    desk.at_rest(&card).await;
    desk.engine.call(DiscardCardWork { card: card.id.clone() }).await.unwrap();
    assert_eq!(desk.go_on(&card).await.comments.len(), 1);
    assert_eq!(desk.last_prompt(), first_prompt);
}

#[tokio::test]
async fn an_edit_applies_to_the_run_at_once() {
    let desk = Desk::with_git([write("a.txt", "a\n"), Step::hang()]).await;
    let card = desk.start_card(&desk.write_card("Add", saying("Add a and b")).await).await;
    desk.model.request(1).await;
    desk.model.push(write("b.txt", "b\n"));
    let scope = Some(CardScope { read_only: vec!["b.txt".into()], ..CardScope::default() });
    let body = Some("Add a".to_owned());
    desk.edit_card(&card, CardFields { body, scope, ..gated("test -f a.txt") }).await;

    let run = desk.at_rest(&card).await.run;
    assert_eq!((run.status, run.changed.files), (CardStatus::Review, 1));
    assert_has(&desk.last_prompt(), "It now says:\n\nAdd\n\nAdd a\n\nNever change: b.txt");
    assert_eq!(run.evidence.unwrap().gate.unwrap().command, "test -f a.txt");
}

#[tokio::test]
async fn a_body_that_was_only_shortened_is_given_again() {
    let desk = Desk::with_git([]).await;
    let card = desk.work("Add", saying("Add a and b")).await;
    desk.edit_card(&card, saying("Add a")).await;
    desk.go_on(&card).await;
    assert_eq!(desk.last_prompt(), "The card was edited. It now says:\n\nAdd\n\nAdd a");
}

#[tokio::test]
async fn a_label_does_not_disturb_the_run() {
    let (held, release) = write("a.txt", "a\n").held();
    let desk = Desk::with_git([held]).await;
    let card = desk.start_card(&desk.write_card("Add a", plain()).await).await;
    desk.model.request(0).await;
    desk.edit_card(&card, CardFields { labels: Some(vec!["shop".into()]), ..plain() }).await;
    release.release();
    desk.at_rest(&card).await;
    assert_eq!(desk.model.requests().pop().unwrap().user_texts().len(), 1);
}
