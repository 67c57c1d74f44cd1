//! Cards that come after other cards.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use porthole_protocol::{Card, CardNumber, ColumnRole};

const SHOWN_AT_EACH_END: usize = 5;

/// For each card, the cards that it comes after.
pub type Graph = HashMap<CardNumber, Vec<CardNumber>>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DependencyError {
    #[error("There is no card #{0} to come after. Add that card first")]
    Missing(CardNumber),
    #[error(
        "That makes a cycle, in which no card could ever start: {}. Remove one of these \
         dependencies",
        chain(.0)
    )]
    Cycle(Vec<CardNumber>),
}

/// Whether the card `number` may come after those in `after`.
pub fn check(
    mut graph: Graph,
    number: CardNumber,
    after: &[CardNumber],
) -> Result<(), DependencyError> {
    if let Some(missing) = after.iter().find(|number| !graph.contains_key(number)) {
        return Err(DependencyError::Missing(*missing));
    }
    graph.insert(number, after.to_vec());
    cycle_through(number, &graph).map_or(Ok(()), |cycle| Err(DependencyError::Cycle(cycle)))
}

/// Whether one of the cards in `after` is not done.
pub fn is_blocked(after: &[CardNumber], cards: &[Card]) -> bool {
    let is_open = |number: &CardNumber| {
        let mut on_board = cards.iter().filter(|card| card.attempt.is_none());
        on_board.any(|card| card.number == *number && card.role != ColumnRole::Done)
    };
    after.iter().any(is_open)
}

/// The shortest way from a card back to itself, with the card at both ends.
fn cycle_through(start: CardNumber, graph: &Graph) -> Option<Vec<CardNumber>> {
    let mut reached_from = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while let Some(number) = queue.pop_front() {
        for &next in graph.get(&number).into_iter().flatten() {
            if let Entry::Vacant(unreached) = reached_from.entry(next) {
                unreached.insert(number);
                queue.push_back(next);
            }
        }
    }
    let mut cycle = vec![start];
    let mut number = start;
    loop {
        number = *reached_from.get(&number)?;
        cycle.push(number);
        if number == start {
            cycle.reverse();
            return Some(cycle);
        }
    }
}

fn chain(cycle: &[CardNumber]) -> String {
    let mut chain: Vec<String> = cycle.iter().map(|number| format!("#{number}")).collect();
    if chain.len() > 2 * SHOWN_AT_EACH_END {
        chain.splice(SHOWN_AT_EACH_END..chain.len() - SHOWN_AT_EACH_END, ["…".to_owned()]);
    }
    chain.join(" after ")
}
