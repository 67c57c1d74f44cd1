//! Keeps cards from waiting for one another for ever.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use porthole_protocol::{Card, CardNumber, bad_request};
use porthole_store::BoardWrite;

use crate::Result;

const SHOWN_AT_EACH_END: usize = 5;

type Graph = HashMap<CardNumber, Vec<CardNumber>>;

pub(crate) async fn check_dependencies(write: &mut BoardWrite<'_>, card: &Card) -> Result<()> {
    if card.after.is_empty() {
        return Ok(());
    }
    let mut graph: Graph = write.dependencies(&card.project).await?.into_iter().collect();
    if let Some(missing) = card.after.iter().find(|number| !graph.contains_key(number)) {
        return Err(bad_request(format!(
            "There is no card #{missing} to come after. Add that card first"
        )));
    }
    graph.insert(card.number, card.after.clone());
    let Some(cycle) = cycle_through(card.number, &graph) else {
        return Ok(());
    };
    let mut chain: Vec<String> = cycle.iter().map(|number| format!("#{number}")).collect();
    if chain.len() > 2 * SHOWN_AT_EACH_END {
        chain.splice(SHOWN_AT_EACH_END..chain.len() - SHOWN_AT_EACH_END, ["…".to_owned()]);
    }
    Err(bad_request(format!(
        "That makes a cycle, in which no card could ever start: {}. Remove one of these \
         dependencies",
        chain.join(" after ")
    )))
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
