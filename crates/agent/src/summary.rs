//! Has a model summarise the steps that a compaction drops.

use porthole_llm::{ChatRequest, Model, Problem};
use porthole_protocol::{Content, Failure, Live, Message, Usage};
use porthole_session::{BYTES_PER_TOKEN, abridge, shorten};

use crate::agent_loop::Turn;
use crate::token_budget::TokenBudget;

const INSTRUCTION: &str = include_str!("summary.md");
/// Fewer than we reckon with elsewhere, which leaves a margin for the instruction and for error.
const RECORD_BYTES_PER_TOKEN: usize = 3;

pub(crate) struct Summary {
    pub text: String,
    pub usage: Usage,
    pub cost: Option<f64>,
}

/// Where the model will not write a summary, the shortened steps themselves stand in.
pub(crate) async fn summarise(
    turn: &Turn,
    own_model: &dyn Model,
    older: &[Message],
    budget: &TokenBudget,
    most_tokens: usize,
) -> Result<Summary, Failure> {
    let other = match &turn.setup.compaction.model {
        Some(id) => Some(turn.setup.models.connect(id).await?.model),
        None => None,
    };
    let model = other.as_deref().unwrap_or(own_model);
    let record = abridge(older, budget.largest_request(model.info()) * RECORD_BYTES_PER_TOKEN);
    let order = format!(
        "<record>\n{record}\n</record>\nWrite the notes, in at most {} words.",
        most_tokens / 2
    );
    let messages = [Message::User(vec![Content::text(order)])];
    let show_retries = |live: Live| {
        if matches!(live, Live::Retrying { .. }) {
            turn.session.live(live);
        }
    };
    let (written, usage) =
        match model.reply(&ChatRequest::plain(INSTRUCTION, &messages), &show_retries).await {
            Ok(reply) => (reply.text(), reply.usage),
            Err(error) if would_recur(&error.problem) => (String::new(), Usage::default()),
            Err(error) => return Err(error.into()),
        };
    let most_bytes = most_tokens * BYTES_PER_TOKEN;
    let text = match written.trim() {
        "" => abridge(older, most_bytes),
        written => shorten(written, most_bytes).into_owned(),
    };
    Ok(Summary { text, usage, cost: model.info().price.map(|price| price.of(usage)) })
}

/// Failing the turn over one of these would fail every later turn too.
fn would_recur(problem: &Problem) -> bool {
    matches!(problem, Problem::ContextOverflow { .. } | Problem::Empty | Problem::Declined(_))
}
