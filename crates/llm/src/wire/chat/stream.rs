use serde_json::{Value, json};

use super::think_tags::ThinkTags;
use crate::wire::draft::{Ending, Slot};
use crate::wire::{Decoder, Draft, Flow, count_of, items_of, split_usage, text_of};

#[derive(Default)]
pub(in crate::wire) struct Stream {
    /// Each call with the index that the server gave it, if any.
    calls: Vec<(Option<u64>, Slot)>,
    think_tags: ThinkTags,
    /// The reasoning came as `reasoning`, and not as `reasoning_content`.
    short_field: bool,
    /// OpenRouter's `reasoning_details`, which hold signatures and encrypted state.
    details: Vec<Value>,
}

impl Decoder for Stream {
    fn take(&mut self, event: &Value, draft: &mut Draft<'_>) -> Flow {
        let choice = &event["choices"][0];
        let reason = text_of(&choice["finish_reason"]).to_lowercase();
        if !event["error"].is_null() || event["object"] == "error" || is_failure(&reason) {
            return Flow::Error;
        }
        take_usage(event, draft);
        if event.get("choices").is_none() {
            return Flow::Unknown;
        }
        // A server that does not stream sends the whole `message`.
        let is_whole = choice["delta"].is_null() && choice["message"].is_object();
        self.take_delta(&choice[if is_whole { "message" } else { "delta" }], draft);
        if is_whole || !reason.is_empty() {
            draft.ending = Some(ending(&reason));
        }
        Flow::More
    }

    fn finish(&mut self, draft: &mut Draft<'_>) {
        self.think_tags.flush(draft);
        let mut signature = json!({});
        if self.short_field {
            signature["field"] = "reasoning".into();
        }
        if !self.details.is_empty() {
            signature["details"] = std::mem::take(&mut self.details).into();
        }
        if signature != json!({}) {
            draft.sign_first(signature);
        }
    }
}

impl Stream {
    fn take_delta(&mut self, delta: &Value, draft: &mut Draft<'_>) {
        match (text_of(&delta["reasoning_content"]), text_of(&delta["reasoning"])) {
            ("", "") => {}
            ("", reasoning) => {
                self.short_field = true;
                draft.reasoning(reasoning);
            }
            (reasoning, _) => draft.reasoning(reasoning),
        }
        items_of(&delta["reasoning_details"]).iter().for_each(|detail| self.take_detail(detail));
        self.think_tags.take(text_of(&delta["content"]), draft);
        // Mistral's reasoning models send content as a list.
        for part in items_of(&delta["content"]) {
            for thought in items_of(&part["thinking"]) {
                draft.reasoning(text_of(&thought["text"]));
            }
            draft.text(text_of(&part["text"]));
        }
        draft.text(text_of(&delta["refusal"]));
        items_of(&delta["tool_calls"]).iter().for_each(|call| self.take_call(call, draft));
    }

    /// Text and summaries come in pieces, and a signature holds only for the whole.
    fn take_detail(&mut self, detail: &Value) {
        let goes_on = |last: &&mut Value| {
            detail["type"] != "reasoning.encrypted"
                && last["type"] == detail["type"]
                && last["index"] == detail["index"]
        };
        let Some(fields) = detail.as_object() else { return };
        let Some(last) = self.details.last_mut().filter(goes_on) else {
            return self.details.push(detail.clone());
        };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
            match (name.as_str(), &mut last[name]) {
                ("text" | "summary", Value::String(text)) => text.push_str(text_of(value)),
                (_, field) => field.clone_from(value),
            }
        }
    }

    fn take_call(&mut self, piece: &Value, draft: &mut Draft<'_>) {
        let function = &piece["function"];
        let slot = self.continued_call(piece, draft).unwrap_or_else(|| {
            let slot = draft.begin_call(text_of(&piece["id"]), "");
            self.calls.push((piece["index"].as_u64(), slot));
            slot
        });
        draft.name_call(slot, text_of(&function["name"]));
        let call = draft.call(slot);
        match &function["arguments"] {
            Value::Null => {}
            Value::String(more) => call.arguments.push_str(more),
            parsed => call.arguments = parsed.to_string(),
        }
        if !piece["extra_content"].is_null() {
            call.extra = Some(piece["extra_content"].clone());
        }
    }

    /// The call that a piece belongs to, or nothing if it begins one. Servers leave out the id or
    /// the index, give all calls the same one, or give each piece a new id.
    fn continued_call(&self, piece: &Value, draft: &mut Draft<'_>) -> Option<Slot> {
        let (id, index) = (text_of(&piece["id"]), piece["index"].as_u64());
        let mut at_index =
            self.calls.iter().rev().filter(|(at, _)| index.is_none() || *at == index);
        let same_id = at_index
            .clone()
            .find(|(_, slot)| !id.is_empty() && draft.call(*slot).id.as_str() == id);
        let (_, slot) = same_id.or_else(|| at_index.next())?;

        let call = draft.call(*slot);
        let name = text_of(&piece["function"]["name"]);
        if name.is_empty() || call.name.is_empty() {
            return Some(*slot);
        }
        let has_new_id = !id.is_empty() && same_id.is_none();
        let arguments = &piece["function"]["arguments"];
        let only_repeats = call.name == name && text_of(arguments).is_empty() && same_id.is_some();
        let is_whole = || {
            call.arguments.trim_end().ends_with('}')
                && serde_json::from_str::<Value>(&call.arguments).is_ok()
        };
        (only_repeats || !(has_new_id || is_whole())).then_some(*slot)
    }
}

/// DeepSeek, Gemini and OpenRouter end a failed stream with a finish reason.
fn is_failure(reason: &str) -> bool {
    ["error", "insufficient_system_resource", "malformed_function_call"]
        .iter()
        .any(|failure| reason.contains(failure))
}

/// Whether there are calls is seen from the reply: servers say "stop" after calls too.
fn ending(reason: &str) -> Ending {
    match reason {
        "length" | "max_tokens" | "model_length" => Ending::Length,
        _ if reason.starts_with("content_filter") => Ending::Declined,
        _ => Ending::Complete,
    }
}

fn take_usage(event: &Value, draft: &mut Draft<'_>) {
    let places = [&event["usage"], &event["x_groq"]["usage"], &event["choices"][0]["usage"]];
    let Some(usage) = places.into_iter().find(|usage| usage.is_object()) else { return };
    let prompt = &usage["prompt_tokens"];
    let details = &usage["prompt_tokens_details"];
    let Some(mut split) = split_usage(prompt, details, &usage["completion_tokens"]) else { return };
    // Gemini and xAI charge for reasoning, yet count it only in the total.
    if let Some((total, prompt)) = count_of(&usage["total_tokens"]).zip(count_of(prompt)) {
        split.output = split.output.max(total.saturating_sub(prompt));
    }
    draft.usage = split;
}
