use porthole_protocol::{Effort, ToolOffer};
use serde_json::{Value, json};

use crate::Reasoning;
use crate::catalogue::{self, Thinking};
use crate::wire::history::{Outcome, Piece, ReplyPart, Turn};
use crate::wire::{OutgoingRequest, Prompt, text_of};

const BINDING_BETA: (&str, &str) = ("anthropic-beta", "thinking-binding-controls-2026-08-01");
const MIN_BUDGET: u32 = 1024;

pub(in crate::wire) fn encode(prompt: &Prompt<'_>) -> OutgoingRequest {
    let request = prompt.request;
    let mut body = prompt.body(request.tools.iter().map(|it| tool(prompt, it)).collect());
    body["max_tokens"] = prompt.reply_limit().into();
    if !request.system.is_empty() {
        let mut system = block(&Piece::Text(request.system));
        mark_for_cache(&mut system);
        body["system"] = vec![system].into();
    }

    let is_bound = ask_to_think(prompt, &mut body);
    body["messages"] = messages(&prompt.turns).into();
    let header = is_bound.then_some(BINDING_BETA);
    let path = if prompt.quirks.model_in_path { for_vertex(&mut body) } else { "messages".into() };
    OutgoingRequest { path, body, header }
}

/// Moves the model's name from the body to the path, which it gives.
fn for_vertex(body: &mut Value) -> String {
    body["anthropic_version"] = "vertex-2023-10-16".into();
    let model = body.as_object_mut().and_then(|fields| fields.shift_remove("model"));
    format!("{}:streamRawPredict", text_of(&model.unwrap_or_default()).replace('/', "%2F"))
}

fn tool(prompt: &Prompt<'_>, tool: &ToolOffer) -> Value {
    let mut wire = prompt.tool(tool, "input_schema");
    if prompt.is_added_inline(tool) {
        wire["defer_loading"] = true.into();
    }
    // Otherwise a long `write` arrives in one piece, after minutes of silence.
    if prompt.quirks.eager_arguments {
        wire["eager_input_streaming"] = true.into();
    }
    wire
}

/// Newer models take an effort, and older ones a budget. Gives whether the thoughts are bound.
fn ask_to_think(prompt: &Prompt<'_>, body: &mut Value) -> bool {
    let usual = catalogue::thinking(&prompt.info.id.model);
    // The models whose thoughts are bound always think.
    let is_wanted =
        prompt.request.reasoning.effort != Some(Effort::None) || usual == Thinking::Bound;
    let may_think = prompt.quirks.asks_reasoning && is_wanted;
    let thinking = if may_think { usual } else { Thinking::Unasked };
    if let Some(budget) = budget(prompt).filter(|_| may_think && thinking == Thinking::Unasked) {
        body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
        return false;
    }
    if let Some(effort) = prompt.effort() {
        body["output_config"] = json!({ "effort": effort.max(Effort::Low).name() });
    }
    if thinking != Thinking::Unasked {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
    }
    if thinking == Thinking::Bound {
        // Otherwise the first request after a compaction, or with a new tool, is refused.
        body["thinking"]["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
    }
    thinking == Thinking::Bound
}

/// Thinking counts against the reply's limit, so a quarter of that is left for the answer.
fn budget(prompt: &Prompt<'_>) -> Option<u32> {
    let Reasoning { effort, budget } = prompt.request.reasoning;
    let most = prompt.reply_limit() / 4 * 3;
    let of_effort = effort.map(|effort| match effort {
        Effort::None | Effort::Minimal => MIN_BUDGET,
        Effort::Low => most / 6,
        Effort::Medium => most / 3,
        Effort::High => most / 3 * 2,
        Effort::Xhigh | Effort::Max => most,
    });
    budget.or(of_effort).filter(|_| most >= MIN_BUDGET).map(|it| it.clamp(MIN_BUDGET, most))
}

fn messages(turns: &[Turn<'_>]) -> Vec<Value> {
    let turn_blocks = turns.iter().map(|turn| match turn {
        Turn::User { results, pieces } => {
            // A result that loads tools may hold nothing else, so its text follows the results.
            let loading = results.iter().filter(|result| !result.loaded.is_empty());
            let following = loading.flat_map(|result| &result.pieces).chain(pieces);
            ("user", results.iter().map(tool_result).chain(following.map(block)).collect())
        }
        Turn::Assistant(said) => ("assistant", said.iter().filter_map(reply_block).collect()),
    });
    let mut turn_blocks: Vec<(&str, Vec<Value>)> = turn_blocks.collect();

    // The last mark writes the cache. The one before it reads what the last request wrote, however
    // many blocks have come since.
    let user_turns = turn_blocks.iter_mut().rev().filter(|(role, _)| *role == "user");
    user_turns.take(2).filter_map(|(_, blocks)| blocks.last_mut()).for_each(mark_for_cache);

    let messages = turn_blocks.into_iter().map(|(role, blocks)| {
        Value::from_iter([("role", Value::from(role)), ("content", blocks.into())])
    });
    messages.collect()
}

fn mark_for_cache(block: &mut Value) {
    block["cache_control"] = json!({ "type": "ephemeral" });
}

fn block(piece: &Piece<'_>) -> Value {
    match piece {
        Piece::Text(text) => json!({ "type": "text", "text": text }),
        Piece::Image(picture) => json!({
            "type": "image",
            "source": { "type": "base64", "media_type": picture.media_type, "data": picture.base64() },
        }),
    }
}

fn tool_result(result: &Outcome<'_>) -> Value {
    let mut wire = json!({ "type": "tool_result", "tool_use_id": result.call });
    let reference = |tool: &&ToolOffer| json!({ "type": "tool_reference", "tool_name": tool.name });
    wire["content"] = if result.loaded.is_empty() {
        result.pieces.iter().map(block).collect()
    } else {
        result.loaded.iter().map(reference).collect()
    };
    if result.failed {
        wire["is_error"] = true.into();
    }
    wire
}

fn reply_block(said: &ReplyPart<'_>) -> Option<Value> {
    match said {
        ReplyPart::Text { text, .. } => Some(block(&Piece::Text(text))),
        ReplyPart::Reasoning { text, signature } => {
            let signature = (*signature)?;
            if let Some(data) = signature.get("redacted") {
                return Some(json!({ "type": "redacted_thinking", "data": data }));
            }
            let signature = signature.get("signature")?;
            Some(json!({ "type": "thinking", "thinking": text, "signature": signature }))
        }
        ReplyPart::Call(call) => {
            let input: Value = serde_json::from_str(&call.arguments).ok()?;
            Some(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input }))
        }
    }
}
