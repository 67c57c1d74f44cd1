use porthole_protocol::ColumnRole::{Backlog, Done, Review, Running};
use porthole_protocol::{Card, CardStatus, ColumnRole, Evidence, Outdated};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{new_card, seeded};
use crate::lifecycle::*;

fn all_events() -> Vec<Event> {
    let why = || "Why".to_owned();
    let mut events = vec![
        Event::Stopped,
        Event::Discarded,
        Event::Started,
        Event::StartFailed(why()),
        Event::MergeStarted,
        Event::WorkerGone,
    ];
    for is_blocked in [false, true] {
        events.extend([Event::Enqueued { is_blocked }, Event::DependenciesChanged { is_blocked }]);
        events.extend(ColumnRole::ALL.map(|to| Event::Moved { to, is_blocked }));
    }
    let activities =
        [Activity::SettingUp, Activity::Working, Activity::Waiting, Activity::Checking];
    events.extend(activities.map(Event::Progressed));
    let runs = [
        RunOutcome::Finished,
        RunOutcome::ChecksFailed(why()),
        RunOutcome::Stopped,
        RunOutcome::Superseded,
        RunOutcome::OverBudget,
        RunOutcome::Failed(why()),
    ];
    events.extend(runs.map(Event::RunEnded));
    let merges =
        [MergeOutcome::Merged, MergeOutcome::Conflict(vec![why()]), MergeOutcome::Failed(why())];
    events.extend(merges.map(Event::MergeEnded));
    events
}

/// As a worker does, which records evidence before it reports that the agent has finished.
fn happen(card: &mut Card, event: Event) -> Vec<Effect> {
    if matches!(event, Event::RunEnded(RunOutcome::Finished | RunOutcome::ChecksFailed(_))) {
        card.run.evidence = Some(Evidence::default());
    }
    apply(card, event).unwrap()
}

/// A life in which each event is one that changes the card, so that it reaches every state.
fn lives() -> impl Strategy<Value = Card> {
    prop::collection::vec(any::<Index>(), 0..25).prop_map(|picks| {
        let mut card = new_card();
        for pick in picks {
            let state = State::of(&card);
            let mut events = all_events();
            events.retain(|it| transition(&state, it.clone()).is_ok_and(|(next, _)| next != state));
            if !events.is_empty() {
                happen(&mut card, pick.get(&events).clone());
            }
        }
        card
    })
}

fn fits(role: ColumnRole, status: &CardStatus) -> bool {
    match status {
        CardStatus::Idle => role == Backlog,
        CardStatus::Blocked | CardStatus::Queued | CardStatus::OverBudget => role == Running,
        CardStatus::Review | CardStatus::Merging | CardStatus::Conflict { .. } => role == Review,
        CardStatus::Failed { .. } => matches!(role, Running | Review),
        CardStatus::Done => role == Done,
        _ => matches!(role, Running | Backlog),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_event_keeps_the_promises_of_the_board(before in lives()) {
        for event in all_events() {
            let mut card = before.clone();
            if check(&card, event.clone()).is_err() {
                prop_assert!(apply(&mut card, event).is_err());
                prop_assert_eq!(&card, &before);
                continue;
            }
            let effects = happen(&mut card, event.clone());
            let (was, is) = (&before.run.status, &card.run.status);
            prop_assert!(fits(card.role, is), "{event:?} gave {:?}", State::of(&card));

            let merged = event == Event::MergeEnded(MergeOutcome::Merged);
            prop_assert_eq!(card.role == Done, before.role == Done || merged);
            prop_assert_eq!(effects.contains(&Effect::RemoveWorktree), merged);
            prop_assert!(card.role != Review || card.run.evidence.is_some());

            let takes_a_worker = matches!(event, Event::Started | Event::MergeStarted);
            prop_assert_eq!(!was.is_busy() && is.is_busy(), takes_a_worker);
            let frees_a_worker =
                matches!(event, Event::RunEnded(_) | Event::MergeEnded(_) | Event::WorkerGone);
            prop_assert_eq!(was.is_busy() && !is.is_busy(), was.is_busy() && frees_a_worker);
            if is_in_queue(is) && !is_in_queue(was) {
                prop_assert!(effects.contains(&Effect::Schedule));
            }
        }
    }

    #[test]
    fn no_card_is_stuck(mut card in lives()) {
        happen(&mut card, Event::WorkerGone);
        if card.role != Done {
            for event in TO_REVIEW.into_iter().chain([Event::MergeStarted]) {
                happen(&mut card, event);
            }
            happen(&mut card, Event::MergeEnded(MergeOutcome::Merged));
        }
        prop_assert_eq!(card.run.status, CardStatus::Done);
    }

    #[test]
    fn no_move_makes_outdated_evidence_current(
        mut card in lives(),
        columns in prop::collection::vec(select(&ColumnRole::ALL[..]), 1..5),
    ) {
        let before = State::of(&card).evidence;
        for to in columns {
            let _ = apply(&mut card, Event::Moved { to, is_blocked: false });
        }
        prop_assert_eq!(State::of(&card).evidence, before);
    }
}

const TO_REVIEW: [Event; 3] =
    [Event::Enqueued { is_blocked: false }, Event::Started, Event::RunEnded(RunOutcome::Finished)];

fn after_review(events: impl IntoIterator<Item = Event>) -> State {
    let mut card = new_card();
    for event in TO_REVIEW.into_iter().chain(events) {
        happen(&mut card, event);
    }
    State::of(&card)
}

#[test]
fn a_run_that_does_not_finish_leaves_the_evidence_out_of_date() {
    let [enqueued, started, _] = TO_REVIEW;
    let state = after_review([enqueued, started, Event::Stopped, Event::WorkerGone]);
    let evidence = EvidenceState::Outdated(Outdated::RanAgain);
    assert_eq!(state, State { evidence, ..State::NEW });
}

#[test]
fn a_conflict_leaves_the_evidence_out_of_date() {
    let conflict = Event::MergeEnded(MergeOutcome::Conflict(Vec::new()));
    let state = after_review([Event::MergeStarted, conflict]);
    assert_eq!(state.evidence, EvidenceState::Outdated(Outdated::Conflict));
}

#[test]
fn a_stop_outranks_the_end_of_the_run() {
    let [enqueued, started, finished] = TO_REVIEW;
    let state = after_review([enqueued, started, Event::Stopped, finished]);
    assert_eq!((state.role, state.status), (Backlog, CardStatus::Idle));
}

#[test]
fn a_blocked_card_does_not_start() {
    let blocked = after_review([Event::Enqueued { is_blocked: true }]);
    assert_eq!(transition(&blocked, Event::Started), Err(Refusal::NotQueued));
}
