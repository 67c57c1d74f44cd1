//! A card's budget, which is for all of its runs together.

use porthole_protocol::{Spending, TurnOptions};

/// The card's options with what is left of its limits. None when a limit is reached.
pub fn remaining(options: &TurnOptions, spent: Spending) -> Option<TurnOptions> {
    let max_steps = options.max_steps.map(|most| most.saturating_sub(spent.steps));
    let max_cost = options.max_cost.map(|most| most - spent.cost.unwrap_or_default());
    let is_left = max_steps != Some(0) && max_cost.is_none_or(|cost| cost > 0.0);
    is_left.then(|| TurnOptions { max_steps, max_cost, ..options.clone() })
}
