use porthole_protocol::ColumnRole::{Backlog, Done, Review, Running};
use porthole_protocol::{AttemptChoice, Card, CardStatus, ColumnRole, Evidence, Spending};
use proptest::prelude::*;
use proptest::sample::Index;

use super::{new_card, seeded};
use crate::attempts::Attempts;
use crate::budget;
use crate::lifecycle::{self, Event, RunOutcome, is_in_queue};

const RUN: Event = Event::Enqueued { is_blocked: false };

fn on_models(models: &[&str]) -> Vec<AttemptChoice> {
    let choice = |model: &&str| AttemptChoice { agent: None, model: model.parse().ok() };
    models.iter().map(choice).collect()
}

fn started(card: Card, models: &[&str]) -> Attempts {
    let mut all = Attempts { card, attempts: Vec::new() };
    all.start(&on_models(models), false).unwrap();
    all
}

fn end_run(all: &mut Attempts, index: usize, outcome: RunOutcome) {
    let attempt = &mut all.attempts[index];
    lifecycle::apply(attempt, Event::Started).unwrap();
    if outcome == RunOutcome::Finished {
        attempt.run.evidence = Some(Evidence::default());
    }
    lifecycle::apply(attempt, Event::RunEnded(outcome)).unwrap();
    all.settle().unwrap();
}

fn failure() -> RunOutcome {
    RunOutcome::Failed("No key".to_owned())
}

#[test]
fn only_a_card_without_work_gets_two_to_four_attempts() {
    let refusal = |card: Card, count: usize| {
        let mut all = Attempts { card, attempts: Vec::new() };
        all.start(&vec![AttemptChoice::default(); count], false).err().map(|it| it.message)
    };
    assert_eq!((refusal(new_card(), 2), refusal(new_card(), 4)), (None, None));
    let mut with_work = new_card();
    with_work.run.branch = Some("porthole/1".to_owned());
    let mut poor = new_card();
    poor.choices.max_steps = Some(2);
    let Attempts { card, attempts } = started(new_card(), &["a/x", "a/y"]);
    for (card, count, why) in [
        (new_card(), 1, "two to four"),
        (new_card(), 5, "two to four"),
        (with_work, 2, "has work already"),
        (poor, 3, "too small"),
        (card, 2, "has several attempts"),
        (attempts[1].clone(), 2, "#1b is one of several attempts"),
    ] {
        assert!(refusal(card, count).unwrap().contains(why), "{why}");
    }
}

#[test]
fn the_card_is_where_its_attempts_are_together() {
    for (outcomes, role) in [
        (vec![RunOutcome::Finished], Running),
        (vec![RunOutcome::Finished, failure()], Review),
        (vec![RunOutcome::Finished, RunOutcome::Stopped], Review),
        (vec![failure(), RunOutcome::OverBudget], Running),
        (vec![RunOutcome::Stopped, RunOutcome::Stopped], Backlog),
    ] {
        let mut all = started(new_card(), &["a/x", "a/y"]);
        for (index, outcome) in outcomes.iter().enumerate() {
            end_run(&mut all, index, outcome.clone());
        }
        assert_eq!(all.card.role, role, "{outcomes:?}");
    }
}

#[test]
fn running_the_card_again_leaves_finished_attempts_alone() {
    let mut all = started(new_card(), &["a/x", "a/y"]);
    end_run(&mut all, 0, RunOutcome::Finished);
    end_run(&mut all, 1, failure());
    all.command(RUN).unwrap();
    let statuses: Vec<_> = all.attempts.iter().map(|it| it.run.status.clone()).collect();
    assert_eq!(statuses, [CardStatus::Review, CardStatus::Queued]);
}

#[test]
fn attempts_share_the_budget_and_what_a_dropped_one_spent_still_counts() {
    let mut card = new_card();
    (card.choices.max_steps, card.choices.max_cost) = (Some(20), Some(1.0));
    let mut all = started(card, &["a/x", "a/y"]);
    let share = &all.attempts[0].choices;
    assert_eq!((share.max_steps, share.max_cost), (Some(10), Some(0.5)));

    (all.attempts[0].run.steps, all.attempts[0].run.cost) = (4, Some(0.25));
    let kept = all.attempts[1].clone();
    all.keep(&kept.id).unwrap();
    let card = &mut all.card;
    assert_eq!((&card.id, &card.choices.model), (&kept.id, &kept.choices.model));
    let left = |card: &Card| {
        let spent = budget::with_dropped_attempts(card, Spending::default());
        budget::remaining(&card.choices, spent).map(|it| (it.max_steps, it.max_cost))
    };
    assert_eq!(left(card), Some((Some(16), Some(0.75))));

    lifecycle::apply(card, Event::Discarded).unwrap();
    assert_eq!(left(card), Some((Some(20), Some(1.0))));
    assert_eq!(card.dropped_attempts[0].spent.cost, Some(0.25));
}

#[test]
fn an_edit_reaches_each_attempt_and_leaves_it_its_model() {
    let mut all = started(new_card(), &["a/x", "a/y"]);
    let before = all.card.clone();
    all.card.title = "Sort by name".to_owned();
    all.card.choices.gate = Some("make".to_owned());
    all.card.choices.model = "a/z".parse().ok();
    all.card.after = vec![7];
    all.follow_edit(&before, true).unwrap();
    let Card { title, choices, run, .. } = &all.attempts[1];
    assert_eq!((title.as_str(), choices.gate.as_deref()), ("Sort by name", Some("make")));
    assert_eq!((&choices.model, &run.status), (&"a/y".parse().ok(), &CardStatus::Blocked));
}

/// Does one of the things that a person or a worker can do. A refused one is not stored.
fn step(all: &Attempts, what: Index, which: Index) -> Option<Attempts> {
    let mut all = all.clone();
    let index = which.index(all.attempts.len());
    let id = all.attempts[index].id.clone();
    let moved = Event::Moved { to: *which.get(&ColumnRole::ALL), is_blocked: false };
    let of_one = [
        RUN,
        Event::Started,
        Event::Started,
        Event::RunEnded(RunOutcome::Finished),
        Event::RunEnded(failure()),
        Event::Stopped,
        Event::WorkerGone,
        Event::MergeStarted,
    ];
    match what.index(of_one.len() + 5).checked_sub(of_one.len()) {
        None => {
            let attempt = &mut all.attempts[index];
            let event = of_one[what.index(of_one.len() + 5)].clone();
            if event == Event::RunEnded(RunOutcome::Finished) {
                attempt.run.evidence = Some(Evidence::default());
            }
            lifecycle::apply(attempt, event).ok()?;
            all.settle().ok()?;
        }
        Some(0) => drop(all.command(RUN).ok()?),
        Some(1) => drop(all.command(Event::Stopped).ok()?),
        Some(2) => {
            all.command(moved).ok()?;
            assert_eq!(all.card.role, *which.get(&ColumnRole::ALL));
        }
        Some(3) => all.drop_one(&id).ok()?,
        Some(_) => all.keep(&id).ok()?,
    }
    Some(all)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_lands_unkept_and_no_dropped_attempt_runs_again(
        steps in prop::collection::vec(any::<(Index, Index)>(), 0..30),
    ) {
        let mut all = started(new_card(), &["a/x", "a/y", "a/z"]);
        for (what, which) in steps {
            all = step(&all, what, which).unwrap_or(all);
            let is_open = all.card.run.status == CardStatus::Attempts;
            let dropped: Vec<&Card> = all.attempts.iter().filter(|it| it.is_dropped()).collect();
            prop_assert_eq!(is_open, dropped.len() < all.attempts.len());
            prop_assert_eq!(all.card.dropped_attempts.len(), dropped.len());
            prop_assert!(all.card.role != Done && all.card.attempt.is_none());
            prop_assert!(dropped.iter().all(|it| it.role == Backlog && !is_in_queue(&it.run.status)));
            for attempt in &all.attempts {
                prop_assert!(attempt.run.status != CardStatus::Merging);
                prop_assert_eq!(attempt.attempt.as_ref().map(|it| &it.of), Some(&all.card.id));
            }
        }
    }
}
