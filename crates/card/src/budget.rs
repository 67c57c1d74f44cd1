//! A card's budget, which is for all of its runs together.

use porthole_protocol::{Card, Spending, TurnOptions};

/// The card's options with what is left of its limits. None when a limit is reached.
pub fn remaining(options: &TurnOptions, spent: Spending) -> Option<TurnOptions> {
    let max_steps = options.max_steps.map(|most| most.saturating_sub(spent.steps));
    let max_cost = options.max_cost.map(|most| most - spent.cost.unwrap_or_default());
    let is_left = max_steps != Some(0) && max_cost.is_none_or(|cost| cost > 0.0);
    is_left.then(|| TurnOptions { max_steps, max_cost, ..options.clone() })
}

/// Adds to what the card has spent itself what its dropped attempts did.
pub fn with_dropped_attempts(card: &Card, mut spent: Spending) -> Spending {
    for dropped in card.dropped_attempts.iter().filter(|dropped| !dropped.outdated) {
        spent.steps += dropped.spent.steps;
        spent.usage += dropped.spent.usage;
        if let Some(cost) = dropped.spent.cost {
            *spent.cost.get_or_insert_default() += cost;
        }
    }
    spent
}

/// The card's options, with an equal share of what is left of its limits for each of its attempts.
pub fn share(card: &Card, attempts: usize) -> TurnOptions {
    let spent = with_dropped_attempts(card, Spending::default());
    let count = attempts.max(1) as u32;
    let steps = |most: u32| most.saturating_sub(spent.steps) / count;
    let cost = |most: f64| (most - spent.cost.unwrap_or_default()).max(0.0) / f64::from(count);
    let choices = card.choices.clone();
    TurnOptions {
        max_steps: choices.max_steps.map(steps),
        max_cost: choices.max_cost.map(cost),
        ..choices
    }
}
