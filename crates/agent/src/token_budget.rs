//! How much of a window is left for messages, in the tokens that we estimate.

use porthole_protocol::{ModelInfo, ToolOffer};
use porthole_session::preamble_tokens;

use crate::agent_loop::Turn;

/// Counts outside these bounds are of a request that the server cut, or are no counts at all.
const LEAST_SCALE: f64 = 0.7;
const GREATEST_SCALE: f64 = 4.0;
/// One odd refusal must not leave too little room to work in.
const LEAST_AFTER_REFUSAL: usize = 4000;
/// With fewer tokens, there is no room to spare for a margin or for the longest reply.
pub(crate) const MIN_BUDGET: usize = 2000;

pub(crate) struct TokenBudget {
    pub preamble: usize,
    /// Above this, the context is pruned or compacted.
    pub soft_limit: usize,
    /// Above this, the reply may not fit.
    pub hard_limit: usize,
    /// Above this, the request itself does not fit.
    pub window: usize,
    /// The provider's tokens for each of ours.
    scale: f64,
}

impl TokenBudget {
    pub fn new(turn: &Turn, info: &ModelInfo, tools: &[ToolOffer], refused: Option<usize>) -> Self {
        let preamble = preamble_tokens(&turn.setup.system_prompt, tools);
        let count = turn.session.conversation().context.last_count;
        let scale = count.map_or(1.0, |count| {
            f64::from(count.counted) / (preamble + count.estimated).max(1) as f64
        });
        let scale = scale.clamp(LEAST_SCALE, GREATEST_SCALE);
        let for_messages = |tokens: f64| ((tokens / scale) as usize).saturating_sub(preamble);

        let context = f64::from(info.context);
        let window = for_messages(context);
        let ceiling = refused.map_or(usize::MAX, |refused| {
            (refused * 3 / 4).saturating_sub(preamble).max(LEAST_AFTER_REFUSAL)
        });
        let hard_limit = for_messages(input_room(info)).max(MIN_BUDGET).min(window).min(ceiling);
        let threshold = for_messages(context * turn.setup.compaction.threshold);
        Self {
            preamble,
            soft_limit: threshold.max(MIN_BUDGET).min(hard_limit),
            hard_limit,
            window,
            scale,
        }
    }

    /// A request with this many tokens of messages, as the provider would count it.
    pub fn as_counted(&self, tokens: usize) -> u32 {
        ((self.preamble + tokens) as f64 * self.scale) as u32
    }

    /// The largest request that `reader` can be expected to take, the preamble's room included.
    pub fn largest_request(&self, reader: &ModelInfo) -> usize {
        (self.preamble + self.hard_limit).min((input_room(reader) / self.scale) as usize)
    }
}

fn input_room(info: &ModelInfo) -> f64 {
    f64::from(info.context - info.output.min(info.context / 4))
}
