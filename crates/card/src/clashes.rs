//! The search for the smallest sets of cards that fail together, by delta debugging.
//!
//! A trial merges some cards and runs their checks, which takes minutes. So the search makes none:
//! it is given the results so far, and names the next trial until it needs no more.

use std::collections::HashMap;

use porthole_protocol::CardNumber;

/// Cards in the order in which they were given.
pub type Set = Vec<CardNumber>;

/// For each set that was tried, whether it passed.
pub type Results = HashMap<Set, bool>;

#[derive(Debug, PartialEq)]
pub enum Step {
    Try(Set),
    Done(Findings),
}

#[derive(Debug, PartialEq)]
pub struct Findings {
    /// Each fails, and passes when any one of its cards is left out.
    pub clashes: Vec<Set>,
    /// The other cards. They pass together, also with any one card that does not fail by itself.
    pub cleared: Set,
}

pub fn next_step(cards: &[CardNumber], results: &Results) -> Step {
    match search(cards, results) {
        Ok(findings) => Step::Done(findings),
        Err(Untried(set)) => Step::Try(set),
    }
}

struct Untried(Set);

fn search(cards: &[CardNumber], results: &Results) -> Result<Findings, Untried> {
    let mut clashes: Vec<Set> = Vec::new();
    loop {
        let is_cleared = |card: &CardNumber| !clashes.iter().any(|clash| clash.contains(card));
        let cleared_and = |one: Option<CardNumber>| -> Set {
            cards.iter().copied().filter(|card| is_cleared(card) || Some(*card) == one).collect()
        };
        // A card that is named already may clash with a cleared one too.
        let named =
            cards.iter().filter(|card| !is_cleared(card) && !clashes.contains(&vec![**card]));
        let cleared = cleared_and(None);
        let with_one_more = named.map(|card| cleared_and(Some(*card)));
        match first_failing([cleared.clone()].into_iter().chain(with_one_more), results)? {
            Some(failing) => clashes.push(minimize(failing, results)?),
            None => return Ok(Findings { clashes, cleared }),
        }
    }
}

/// Leaves out halves first, so that a clash among many cards takes few trials.
fn minimize(mut failing: Set, results: &Results) -> Result<Set, Untried> {
    let mut size = failing.len() / 2;
    while size > 0 {
        let without = |part: &[CardNumber]| -> Set {
            failing.iter().copied().filter(|card| !part.contains(card)).collect()
        };
        match first_failing(failing.chunks(size).map(without), results)? {
            Some(smaller) => {
                failing = smaller;
                size = size.min(failing.len() / 2);
            }
            None => size /= 2,
        }
    }
    Ok(failing)
}

fn first_failing(
    sets: impl Iterator<Item = Set>,
    results: &Results,
) -> Result<Option<Set>, Untried> {
    for set in sets.filter(|set| !set.is_empty()) {
        match results.get(&set) {
            Some(true) => {}
            Some(false) => return Ok(Some(set)),
            None => return Err(Untried(set)),
        }
    }
    Ok(None)
}
