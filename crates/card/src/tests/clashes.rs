use proptest::prelude::*;
use proptest::sample::subsequence;

use super::seeded;
use crate::clashes::*;

/// Also gives the number of trials.
fn find(cards: &[u32], passes: impl Fn(&Set) -> bool) -> (Findings, usize) {
    let mut results = Results::new();
    loop {
        match next_step(cards, &results) {
            Step::Try(set) => assert_eq!(results.insert(set.clone(), passes(&set)), None),
            Step::Done(findings) => return (findings, results.len()),
        }
    }
}

fn holds(set: &Set, part: &Set) -> bool {
    part.iter().all(|card| set.contains(card))
}

const CARDS: [u32; 6] = [0, 1, 2, 3, 4, 5];

proptest! {
    #![proptest_config(seeded())]

    /// Each bit of `table` is the result of one set, so a card may also fix what others break.
    #[test]
    fn whatever_the_checks_do_clashes_are_minimal_and_the_rest_passes(table: u64) {
        let bit = |set: &Set| set.iter().map(|card| 1 << card).sum::<u32>();
        let passes = |set: &Set| set.is_empty() || table >> bit(set) & 1 == 1;
        let (Findings { clashes, cleared }, _) = find(&CARDS, passes);
        prop_assert!(passes(&cleared));
        for card in CARDS {
            prop_assert_ne!(cleared.contains(&card), clashes.concat().contains(&card));
        }
        for clash in clashes {
            prop_assert!(!passes(&clash));
            for left_out in &clash {
                prop_assert!(passes(&clash.iter().copied().filter(|it| it != left_out).collect()));
            }
        }
    }

    #[test]
    fn only_planted_clashes_are_named(
        planted in prop::collection::vec(subsequence(&CARDS[..], 1..=3), 0..4),
    ) {
        let (findings, _) = find(&CARDS, |set| !planted.iter().any(|clash| holds(set, clash)));
        prop_assert!(findings.clashes.iter().all(|clash| planted.contains(clash)));
        prop_assert!(!planted.iter().any(|clash| holds(&findings.cleared, clash)));
    }
}

#[test]
fn cards_that_pass_together_take_one_trial() {
    assert_eq!(find(&CARDS, |_| true), (Findings { clashes: vec![], cleared: CARDS.to_vec() }, 1));
}

#[test]
fn a_card_that_clashes_with_two_others_names_both() {
    let (findings, _) =
        find(&[1, 2, 3, 4], |set| !holds(set, &vec![1, 2]) && !holds(set, &vec![1, 3]));
    assert_eq!(findings, Findings { clashes: vec![vec![1, 2], vec![1, 3]], cleared: vec![4] });
}

#[test]
fn a_pair_among_many_takes_fewer_trials_than_there_are_cards() {
    let cards: Set = (1..=32).collect();
    let (findings, trials) = find(&cards, |set| !holds(set, &vec![5, 27]));
    assert_eq!(findings.clashes, [[5, 27]]);
    assert!(trials < cards.len(), "{trials}");
}
