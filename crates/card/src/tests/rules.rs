use porthole_protocol::*;
use proptest::prelude::*;

use super::{new_card, seeded};
use crate::dependencies::{self, DependencyError, Graph};
use crate::lifecycle::MergeOutcome;
use crate::run::{Prompted, is_comment_due};
use crate::{budget, evidence, merge, run};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn runs_together_take_no_more_steps_than_the_budget(
        most in 1..50_u32,
        wanted in prop::collection::vec(1..20_u32, 0..10),
    ) {
        let options = TurnOptions { max_steps: Some(most), ..TurnOptions::default() };
        let mut spent = Spending::default();
        for steps in &wanted {
            let left = budget::remaining(&options, spent);
            prop_assert_eq!(left.is_none(), spent.steps == most);
            spent.steps += left.map_or(0, |left| left.max_steps.unwrap().min(*steps));
        }
        prop_assert_eq!(spent.steps, most.min(wanted.iter().sum()));
    }

    #[test]
    fn every_card_can_start_whichever_dependencies_were_accepted(
        edits in prop::collection::vec((0..6_u32, prop::collection::vec(0..7_u32, 0..3)), 0..20),
    ) {
        let mut graph: Graph = (0..6).map(|number| (number, Vec::new())).collect();
        for (number, after) in edits {
            match dependencies::check(graph.clone(), number, &after) {
                Ok(()) => drop(graph.insert(number, after)),
                Err(DependencyError::Missing(missing)) => prop_assert_eq!(missing, 6),
                Err(DependencyError::Cycle(cycle)) => {
                    prop_assert!(after.contains(&cycle[1]) && cycle.last() == Some(&number));
                    prop_assert!(cycle[1..].windows(2).all(|it| graph[&it[0]].contains(&it[1])));
                }
            }
        }
        let mut done = Vec::new();
        while done.len() < graph.len() {
            let is_ready = |number: &&u32| {
                !done.contains(*number) && graph[*number].iter().all(|it| done.contains(it))
            };
            let next = graph.keys().find(is_ready).copied();
            prop_assert!(next.is_some(), "{graph:?}");
            done.extend(next);
        }
    }
}

#[test]
fn money_runs_out_only_where_the_price_is_known() {
    let options = TurnOptions { max_cost: Some(1.0), ..TurnOptions::default() };
    let left = |cost| budget::remaining(&options, Spending { cost, ..Spending::default() });
    let costs = [None, Some(0.25), Some(1.0)].map(|cost| left(cost).and_then(|it| it.max_cost));
    assert_eq!(costs, [Some(1.0), Some(0.75), None]);
}

#[test]
fn evidence_belongs_to_the_gate_that_was_set() {
    let mut card = new_card();
    let configured_gate = Some("make".to_owned());
    card.run.evidence = Some(Evidence { configured_gate, ..Evidence::default() });
    let changed = Some(Outdated::GateChanged);
    for (own, of_project, expected) in [
        (None, Some("make"), None),
        (Some("make"), Some("other"), None),
        (None, Some("other"), changed),
        (Some(""), Some("make"), changed),
        (None, None, changed),
    ] {
        card.choices.gate = own.map(str::to_owned);
        assert_eq!(evidence::outdated(&card, of_project), expected, "{own:?} {of_project:?}");
    }
    card.role = ColumnRole::Done;
    assert_eq!(evidence::outdated(&card, None), None);
}

#[test]
fn the_same_files_make_evidence_current_again_except_after_a_conflict() {
    for (before, are_the_same, after) in [
        (None, false, Some(Outdated::FilesChanged)),
        (Some(Outdated::FilesChanged), true, None),
        (Some(Outdated::Conflict), true, Some(Outdated::Conflict)),
    ] {
        let mut evidence = Evidence { outdated: before, ..Evidence::default() };
        evidence::compare_files(&mut evidence, are_the_same);
        assert_eq!(evidence.outdated, after);
    }
}

#[test]
fn a_chat_sets_the_mode_but_not_the_gate_or_the_budget() {
    let card = TurnOptions { gate: Some("make".into()), max_steps: Some(3), ..Default::default() };
    let chat = TurnOptions { mode: Some(Mode::Plan), gate: Some("".into()), ..Default::default() };
    let expected = TurnOptions { mode: Some(Mode::Plan), ..card.clone() };
    assert_eq!(run::with_chat_options(card, Some(&chat)), expected);
}

#[test]
fn undoing_the_whole_chat_gives_the_first_comments_again_and_not_the_undone_ones() {
    let due = |is_all_undone| {
        let prompted = Some(Prompted { first: 10, last: 20, is_all_undone });
        let (author, text) = (CommentAuthor::Person, String::new());
        let comment = CardComment { author, text, place: None, at: 0, outdated: false };
        [5, 15, 25].map(|at| is_comment_due(&CardComment { at, ..comment.clone() }, prompted))
    };
    assert_eq!([due(false), due(true)], [[false, false, true], [true, false, true]]);
}

#[test]
fn a_card_is_done_only_when_nothing_is_left_to_merge() {
    assert_eq!(merge::outcome(&Ok(MergeResult::NoChanges)), MergeOutcome::Merged);
    let refused = Err(Failure::new(ErrorCode::Gate, "The hook says no"));
    assert_eq!(merge::outcome(&refused), MergeOutcome::Failed("The hook says no".into()));
    let unproved = Ok(MergeResult::Unproved { proofs: Vec::new() });
    assert!(matches!(merge::outcome(&unproved), MergeOutcome::Failed(_)));
}
