//! Cards that pass alone, merged together.

use porthole_protocol::RehearsalVerdict::{Clashes, Cleared, Unchecked};
use porthole_protocol::request::Rehearse;
use serde_json::json;

use super::*;
use crate::desk::*;

const GATE: &str = "if [ -f x ] && [ -f y ]; then echo x and y collide; exit 1; fi";

impl Desk {
    async fn work_with(&self, script: &str, fields: CardFields) -> Card {
        self.model.push(bash(script));
        self.work(script, fields).await
    }

    pub(super) async fn rehearse(&self) -> Rehearsal {
        let project = self.fixture.project().to_owned();
        self.engine.call(Rehearse { project, board: None }).await.unwrap()
    }
}

/// The first two fail the project's gate together.
async fn clashing() -> (Desk, Card, Card) {
    let desk = Desk::with_git([]).await;
    desk.fixture.config(json!({ "gate": GATE }));
    let x = desk.work_with("echo from-x > x", plain()).await;
    let y = desk.work_with("touch y", plain()).await;
    (desk, x, y)
}

fn verdicts(rehearsal: &Rehearsal) -> Vec<RehearsalVerdict> {
    rehearsal.cards.iter().map(|card| card.verdict).collect()
}

#[tokio::test]
async fn it_names_the_cards_that_clash_and_clears_the_rest() {
    let (desk, x, _) = clashing().await;
    let z = desk.work_with("touch README", plain()).await;
    let before = desk.shell("git show-ref; git worktree list");
    let rehearsal = desk.rehearse().await;

    assert_eq!(verdicts(&rehearsal), [Clashes, Clashes, Cleared]);
    let [clash] = &rehearsal.clashes[..] else { panic!("{rehearsal:#?}") };
    assert_eq!((&clash.cards[..], clash.gates[0].output.trim()), (&[1, 2][..], "x and y collide"));
    assert_eq!(desk.card_now(&x).await.run.clashes, rehearsal.clashes);
    assert_eq!(desk.card_now(&z).await.run.clashes, []);
    assert_eq!(desk.shell("git show-ref; git worktree list"), before);

    in_worktree(&x, "mv x w");
    assert_eq!(verdicts(&desk.rehearse().await), [Cleared; 3]);
    assert_eq!(desk.card_now(&x).await.run.clashes, []);
}

#[tokio::test]
async fn a_conflict_and_a_cards_own_gate_are_clashes_too() {
    let desk = Desk::with_git([]).await;
    desk.work_with("echo two > f.txt", gated("true")).await;
    desk.work_with("touch relies", gated("grep -v two f.txt")).await;
    desk.work_with("echo three > f.txt", gated("true")).await;
    let mut clashes = desk.rehearse().await.clashes;
    clashes.sort_by_key(|clash| clash.cards.clone());
    let seen: Vec<_> =
        clashes.iter().map(|it| (&it.cards[..], it.gates.len(), it.conflicts.concat())).collect();
    assert_eq!(seen, [(&[1, 2][..], 1, String::new()), (&[1, 3][..], 0, "f.txt".to_owned())]);
}

#[tokio::test]
async fn with_no_gate_it_says_that_nothing_was_checked() {
    let desk = Desk::with_git([]).await;
    desk.work_with("touch a", plain()).await;
    desk.work_with("touch b", plain()).await;
    let rehearsal = desk.rehearse().await;
    assert_eq!(verdicts(&rehearsal), [Unchecked; 2]);
    assert_has(&porthole_engine::board::describe_rehearsal(&rehearsal), "Nothing was checked");
}

#[tokio::test]
async fn a_card_that_is_sent_back_gets_the_merged_work_and_the_failure() {
    let (desk, x, y) = clashing().await;
    desk.rehearse().await;
    desk.land(&x).await;
    desk.model.push(bash("cat x; mv y z"));
    desk.send_back(&y, "Fix the clash").await;
    let y = desk.at_rest(&y).await;

    assert_has(&desk.last_prompt(), "It printed:\nx and y collide");
    assert_has(&desk.last_prompt(), "was merged into your files");
    assert_has(&desk.model.requests().pop().unwrap().last_result(), "from-x");
    assert_eq!((y.run.changed.files, &y.run.clashes[..]), (1, &[][..]));
    desk.land(&y).await;
    assert_eq!(desk.shell("git ls-files; git rev-list --count main"), "f.txt\nx\nz\n3\n");
}

#[tokio::test]
async fn a_card_that_ignores_the_clash_does_not_come_back_as_passing() {
    let (desk, x, y) = clashing().await;
    desk.land(&x).await;
    desk.send_back(&y, "Fix the clash").await;
    assert_has(fault_of(&desk.at_rest(&y).await), "still fails");
}

#[tokio::test]
async fn the_other_cards_work_is_shown_where_it_is_not_merged() {
    let (desk, _, y) = clashing().await;
    desk.rehearse().await;
    desk.send_back(&y, "Fix the clash").await;
    let y = desk.at_rest(&y).await;
    assert_has(&desk.last_prompt(), "+from-x");
    in_worktree(&y, "test ! -e x");
}

#[tokio::test]
async fn the_failure_of_a_merge_goes_to_the_agent_too() {
    let (desk, x, y) = clashing().await;
    desk.land(&x).await;
    assert!(matches!(desk.merge_card(&y).await, Ok(MergeResult::GateFailed { .. })));
    desk.model.push(bash("mv y z"));
    desk.send_back(&y, "Fix it").await;
    assert_eq!(desk.at_rest(&y).await.run.merge_failure, None);
    assert_has(&desk.last_prompt(), "It printed:\nx and y collide");
}
