use std::collections::HashMap;

use serde_json::{Value, json};

use crate::wire::draft::{Ending, Slot};
use crate::wire::{Decoder, Draft, Flow, count_of, items_of, text_of};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    /// The blocks that have begun and not ended, by their index.
    open: HashMap<Option<u64>, Block>,
}

enum Block {
    Thinking {
        signature: String,
    },
    /// `input` is what the block began with. It counts only if no pieces follow.
    Call {
        slot: Slot,
        input: Value,
    },
    Other,
}

impl Decoder for Stream {
    fn take(&mut self, event: &Value, draft: &mut Draft<'_>) -> Flow {
        let index = event["index"].as_u64();
        match text_of(&event["type"]) {
            "message_start" => take_usage(&event["message"]["usage"], draft),
            "content_block_start" => {
                self.open.insert(index, begin(&event["content_block"], draft));
            }
            "content_block_delta" => grow(self.open.get_mut(&index), &event["delta"], draft),
            "content_block_stop" => end(self.open.remove(&index), draft),
            "message_delta" => {
                take_usage(&event["usage"], draft);
                draft.ending = event["delta"]["stop_reason"].as_str().map(ending).or(draft.ending);
                let category = event["delta"]["stop_details"]["category"].as_str();
                draft.declined_as = category.map(str::to_owned);
            }
            "ping" => {}
            "message_stop" => return Flow::Done,
            // The whole reply, from a server that does not stream.
            "message" => {
                for block in items_of(&event["content"]) {
                    end(Some(begin(block, draft)), draft);
                }
                take_usage(&event["usage"], draft);
                draft.ending = Some(ending(text_of(&event["stop_reason"])));
                return Flow::Done;
            }
            _ if !event["error"].is_null() => return Flow::Error,
            _ => return Flow::Unknown,
        }
        Flow::More
    }
}

fn begin(block: &Value, draft: &mut Draft<'_>) -> Block {
    match text_of(&block["type"]) {
        "text" => draft.text(text_of(&block["text"])),
        "redacted_thinking" => draft.sign(json!({ "redacted": block["data"] })),
        "thinking" => {
            draft.reasoning(text_of(&block["thinking"]));
            return Block::Thinking { signature: text_of(&block["signature"]).to_owned() };
        }
        "tool_use" => {
            let slot = draft.begin_call(text_of(&block["id"]), text_of(&block["name"]));
            return Block::Call { slot, input: block["input"].clone() };
        }
        _ => {}
    }
    Block::Other
}

fn grow(block: Option<&mut Block>, delta: &Value, draft: &mut Draft<'_>) {
    match (text_of(&delta["type"]), block) {
        ("text_delta", _) => draft.text(text_of(&delta["text"])),
        ("thinking_delta", _) => draft.reasoning(text_of(&delta["thinking"])),
        ("signature_delta", Some(Block::Thinking { signature })) => {
            signature.push_str(text_of(&delta["signature"]));
        }
        ("input_json_delta", Some(Block::Call { slot, .. })) => {
            draft.call(*slot).arguments.push_str(text_of(&delta["partial_json"]));
        }
        _ => {}
    }
}

fn end(block: Option<Block>, draft: &mut Draft<'_>) {
    match block {
        Some(Block::Thinking { signature }) => draft.sign(json!({ "signature": signature })),
        Some(Block::Call { slot, input }) => {
            let call = draft.call(slot);
            if call.arguments.is_empty() && input.is_object() {
                call.arguments = input.to_string();
            }
        }
        Some(Block::Other) | None => {}
    }
}

fn ending(reason: &str) -> Ending {
    match reason {
        "max_tokens" | "model_context_window_exceeded" => Ending::Length,
        "refusal" => Ending::Declined,
        _ => Ending::Complete,
    }
}

/// Counts are running totals, and each event gives only some of them.
fn take_usage(usage: &Value, draft: &mut Draft<'_>) {
    let totals = &mut draft.usage;
    for (total, field) in [
        (&mut totals.input, "input_tokens"),
        (&mut totals.cache_read, "cache_read_input_tokens"),
        (&mut totals.cache_write, "cache_creation_input_tokens"),
        (&mut totals.output, "output_tokens"),
    ] {
        *total = count_of(&usage[field]).filter(|count| *count > 0).unwrap_or(*total);
    }
}
