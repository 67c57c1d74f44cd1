//! Several attempts at one card.

use porthole_card::attempts::Attempts;
use porthole_protocol::request::{
    DeleteCard, DiscardCardWork, KeepAttempt, Rehearse, StartAttempts, StopCard,
};
use porthole_testkit::Step;
use serde_json::json;

use super::*;
use crate::desk::*;

impl Desk {
    async fn start_attempts(&self, card: &Card, count: usize) -> Result<Vec<Card>, Failure> {
        let attempts = vec![AttemptChoice::default(); count];
        self.engine.call(StartAttempts { card: card.id.clone(), attempts }).await?;
        Ok(self.whole_board().await.attempts)
    }

    async fn whole_board(&self) -> BoardUpdate {
        self.engine.call(ListBoards { project: self.fixture.project().to_owned() }).await.unwrap()
    }

    async fn keep(&self, attempt: &Card) -> Result<Card, Failure> {
        self.engine.call(KeepAttempt { attempt: attempt.id.clone() }).await
    }

    fn card_branches(&self) -> String {
        self.shell("git branch --list 'porthole/*' --format '%(refname:short)'")
    }
}

#[tokio::test]
async fn attempts_take_turns_from_one_commit_and_the_kept_one_lands() {
    let (held, release) = write("a.txt", "first\n").held();
    let steps = [held, Step::text("A"), write("a.txt", "second\n"), Step::text("B")];
    let desk = Desk::with_git(steps).await;
    desk.fixture.config(json!({ "kanban": { "parallel": 1 } }));
    let card = desk.write_card("Add a", plain()).await;
    let next = desk.write_card("Next", CardFields { after: Some(vec![1]), ..plain() }).await;
    desk.start_card(&next).await;
    let start = desk.shell("git rev-parse HEAD");

    let (attempts, again) =
        tokio::join!(desk.start_attempts(&card, 2), desk.start_attempts(&card, 2));
    assert!(attempts.is_ok() != again.is_ok());
    let attempts = desk.whole_board().await.attempts;
    desk.model.request(0).await;
    assert_eq!(desk.card_now(&attempts[1]).await.run.status, CardStatus::Queued);
    desk.shell("echo two > f.txt; git commit -qam Later");
    release.release();
    let (a, b) = (desk.at_rest(&attempts[0]).await, desk.at_rest(&attempts[1]).await);
    assert_eq!([&a, &b].map(|it| it.run.base_commit.as_deref()), [Some(start.trim()); 2]);
    assert_eq!(desk.card_now(&card).await.role, ColumnRole::Review);
    assert_eq!(desk.whole_board().await.cards.len(), 2);

    assert_has(&desk.merge_card(&card).await.unwrap_err().message, "has several attempts");
    assert_has(&desk.merge_card(&b).await.unwrap_err().message, "Keep it first");
    let rehearse = Rehearse { project: card.project.clone(), board: None };
    assert_eq!(desk.engine.call(rehearse).await.unwrap().cards, []);

    let (kept, twice) = tokio::join!(desk.keep(&b), desk.keep(&b));
    let kept = desk.card_now(&kept.unwrap()).await;
    assert_eq!((twice.unwrap().number, kept.number, kept.role), (1, 1, ColumnRole::Review));
    assert_eq!(kept.dropped_attempts[0].spent.steps, 2);
    assert!(desk.keep(&a).await.is_err() && !a.run.worktree.unwrap().exists());
    assert_eq!(desk.card_branches(), "porthole/1b-add-a\n");
    assert_eq!(desk.card_now(&next).await.run.status, CardStatus::Blocked);

    desk.land(&kept).await;
    assert_eq!(desk.shell("cat a.txt f.txt"), "second\ntwo\n");
    assert_eq!(desk.at_rest(&next).await.run.status, CardStatus::Review);
    assert_eq!(desk.write_card("Third", plain()).await.number, 3);
}

#[tokio::test]
async fn one_that_is_kept_while_all_run_goes_on_and_the_others_stop() {
    let (steps, releases): (Vec<_>, Vec<_>) = (0..3).map(|_| Step::text("Done").held()).unzip();
    let desk = Desk::with_git(steps).await;
    let database = json!({ "create": "true", "drop": "exit 3" });
    desk.fixture.config(json!({ "kanban": { "database": database } }));
    let card = desk.write_card("Add a", plain()).await;
    let attempts = desk.start_attempts(&card, 3).await.unwrap();
    desk.model.request(2).await;
    let delete = desk.engine.call(DeleteCard { card: card.id.clone() }).await;
    assert_has(&delete.unwrap_err().message, "has attempts");

    let kept = desk.keep(&attempts[2]).await.unwrap();
    assert!(kept.run.status.is_busy());
    assert_eq!(desk.whole_board().await.attempts, []);
    assert_eq!(desk.card_branches(), "porthole/1c-add-a\n");
    assert_has(&kept.comments[0].text, "Attempt 1a: The database");
    releases.into_iter().for_each(|held| held.release());
    let card = desk.at_rest(&kept).await;
    assert_eq!((card.role, card.run.steps), (ColumnRole::Review, 1));
}

#[tokio::test]
async fn stopping_and_discarding_the_card_reach_all_attempts() {
    let desk = Desk::with_git([Step::hang(), Step::hang()]).await;
    let card = desk.write_card("Add a", plain()).await;
    desk.start_attempts(&card, 2).await.unwrap();
    desk.model.request(1).await;
    let stopped = desk.engine.call(StopCard { card: card.id.clone() }).await.unwrap();
    assert_eq!(stopped.role, ColumnRole::Backlog);
    let attempts = desk.whole_board().await.attempts;
    assert!(attempts.iter().all(|it| it.run.status == CardStatus::Idle));

    let card = desk.engine.call(DiscardCardWork { card: card.id }).await.unwrap();
    assert_eq!((&card.run, card.dropped_attempts.len()), (&CardRun::default(), 2));
    assert!(attempts.iter().all(|it| !it.run.worktree.as_ref().unwrap().exists()));
    assert_eq!(desk.card_branches(), "");
    assert_eq!(desk.go_on(&card).await.run.status, CardStatus::Review);
}

#[tokio::test]
async fn a_removal_that_was_cut_off_is_finished_at_the_next_start() {
    let mut desk = Desk::with_git([]).await;
    let card = desk.write_card("Add a", plain()).await;
    let mut attempts = Vec::new();
    for attempt in desk.start_attempts(&card, 2).await.unwrap() {
        attempts.push(desk.at_rest(&attempt).await);
    }
    let folder = attempts[0].run.worktree.clone().unwrap();

    // This is all that a kill leaves, if it comes just after the choice was stored.
    let mut all = Attempts { card: desk.card_now(&card).await, attempts };
    all.drop_one(&all.attempts[0].id.clone()).unwrap();
    let store = desk.engine.app.store.clone();
    for now in [&all.card, &all.attempts[0]] {
        store.update_card(&now.id, |card| card.clone_from(now)).await.unwrap();
    }
    desk.restart(true).await;
    assert_eq!(desk.whole_board().await.attempts.len(), 1);
    assert!(!folder.exists());
    assert_eq!(desk.card_branches(), "porthole/1b-add-a\n");
}

#[tokio::test]
async fn a_folder_with_no_git_has_no_attempts() {
    let desk = Desk::new([]).await;
    let card = desk.write_card("Add a", plain()).await;
    assert_has(&desk.start_attempts(&card, 2).await.unwrap_err().message, "git init");
    assert_eq!(desk.card_now(&card).await, card);
}

#[tokio::test]
async fn a_model_starts_attempts_and_keeps_none_unasked() {
    let start = json!({ "action": "start_attempts", "id": 1, "attempts": ["default", "default"] });
    let keep = json!({ "action": "keep_attempt", "id": "1b" });
    let mut desk = Desk::with_git([Step::call("kanban", start), Step::call("kanban", keep)]).await;
    // The attempts wait for another card, so the script is the chat's alone.
    let first = CardFields { after: Some(vec![2]), ..plain() };
    let card = desk.write_card("Add a", plain()).await;
    desk.write_card("Before", plain()).await;
    desk.edit_card(&card, first).await;
    desk.choices.preset = Some(Preset::AutoAll);
    desk.send("Try it twice").await;

    let ask = desk.answer(Answer::Allow).await;
    assert_has(&serde_json::to_string(&ask).unwrap(), "#1a default: blocked");
    desk.outcome().await;
    let board = desk.whole_board().await;
    let kept = board.cards.iter().find(|card| card.number == 1).unwrap();
    assert_eq!((kept.run.attempt_letter.as_deref(), board.attempts.len()), (Some("b"), 0));
}
