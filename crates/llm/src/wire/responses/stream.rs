use std::mem::take;

use serde_json::{Value, json};

use crate::wire::draft::{Ending, Slot};
use crate::wire::{Decoder, Draft, Flow, items_of, split_usage, text_of};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    /// The calls under way, each with the id that the server gave it.
    calls: Vec<(String, Slot)>,
    /// The message under way has come in pieces, so its whole is not needed. llama.cpp closes all
    /// items only at the end, so reasoning is kept track of apart.
    streamed_text: bool,
    streamed_reasoning: bool,
}

impl Decoder for Stream {
    fn take(&mut self, event: &Value, draft: &mut Draft<'_>) -> Flow {
        let delta = text_of(&event["delta"]);
        match text_of(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                self.streamed_text = true;
                draft.text(delta);
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.streamed_reasoning = true;
                draft.reasoning(delta);
            }
            "response.reasoning_summary_part.added" if self.streamed_reasoning => {
                draft.reasoning("\n\n")
            }
            "response.output_item.added" if event["item"]["type"] == "function_call" => {
                let id = text_of(&event["item"]["call_id"]);
                let slot = draft.begin_call(id, text_of(&event["item"]["name"]));
                self.calls.push((id.to_owned(), slot));
            }
            "response.function_call_arguments.delta" => {
                if let Some((_, slot)) = self.calls.last() {
                    draft.call(*slot).arguments.push_str(delta);
                }
            }
            "response.output_item.done" => self.take_item(&event["item"], draft),
            "response.completed" | "response.incomplete" => {
                return self.take_response(&event["response"], draft);
            }
            "response.failed" | "error" => return Flow::Error,
            other if other.starts_with("response.") => {}
            _ if !event["error"].is_null() => return Flow::Error,
            // The whole reply, from a server that does not stream.
            _ if event["output"].is_array() => return self.take_response(event, draft),
            _ => return Flow::Unknown,
        }
        Flow::More
    }
}

impl Stream {
    fn take_item(&mut self, item: &Value, draft: &mut Draft<'_>) {
        match text_of(&item["type"]) {
            "message" if !take(&mut self.streamed_text) => {
                items_of(&item["content"])
                    .iter()
                    .for_each(|part| draft.text(text_of(&part["text"])));
            }
            "reasoning" => self.take_reasoning(item, draft),
            "function_call" => self.take_call(item, draft),
            _ => {}
        }
        if let Some(phase) = item["phase"].as_str() {
            draft.mark_phase(phase);
        }
    }

    fn take_reasoning(&mut self, item: &Value, draft: &mut Draft<'_>) {
        let summary = items_of(&item["summary"]);
        if !take(&mut self.streamed_reasoning) {
            summary.iter().for_each(|part| draft.reasoning(text_of(&part["text"])));
        }
        // With nothing stored, an item that lacks its encrypted content would refer to nothing.
        if !text_of(&item["encrypted_content"]).is_empty() {
            draft.sign(json!({
                "type": "reasoning",
                "id": item["id"],
                "summary": summary,
                "encrypted_content": item["encrypted_content"],
            }));
        }
    }

    fn take_call(&mut self, item: &Value, draft: &mut Draft<'_>) {
        let id = text_of(&item["call_id"]);
        let slot = match self.calls.iter().position(|(open, _)| open == id) {
            Some(place) => self.calls.remove(place).1,
            None => draft.begin_call(id, text_of(&item["name"])),
        };
        if let Some(arguments) = item["arguments"].as_str() {
            arguments.clone_into(&mut draft.call(slot).arguments);
        }
    }

    fn take_response(&mut self, response: &Value, draft: &mut Draft<'_>) -> Flow {
        if draft.is_blank() {
            items_of(&response["output"]).iter().for_each(|item| self.take_item(item, draft));
        }
        let usage = &response["usage"];
        let details = &usage["input_tokens_details"];
        draft.usage = split_usage(&usage["input_tokens"], details, &usage["output_tokens"])
            .unwrap_or_default();
        draft.ending = Some(match text_of(&response["incomplete_details"]["reason"]) {
            "content_filter" => Ending::Declined,
            "" if response["status"] != "incomplete" => Ending::Complete,
            _ => Ending::Length,
        });
        Flow::Done
    }
}
