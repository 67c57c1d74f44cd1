use serde_json::{Value, json};

use crate::quirks::Quirks;
use crate::wire::history::{Call, Outcome, Piece, ReplyPart, Turn, as_plain_text};
use crate::wire::{OutgoingRequest, Prompt};

pub(in crate::wire) fn encode(prompt: &Prompt<'_>) -> OutgoingRequest {
    let Prompt { request, info, quirks, .. } = prompt;
    let function =
        |tool| json!({ "type": "function", "function": prompt.tool(tool, "parameters") });
    let mut body = prompt.body(request.tools.iter().map(function).collect());
    body[quirks.limit_field] = prompt.reply_limit().into();
    if let Some(effort) = prompt.effort() {
        body["reasoning_effort"] = effort.name().into();
    }
    if quirks.asks_usage {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if quirks.cache_on_request.iter().any(|start| info.id.model.starts_with(start)) {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }

    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(message("system", request.system.into()));
    }
    for turn in &prompt.turns {
        match turn {
            Turn::User { results, pieces } => user_turn(&mut messages, results, pieces, *quirks),
            Turn::Assistant(said) => messages.push(assistant(said, *quirks)),
        }
    }
    body["messages"] = messages.into();
    OutgoingRequest { path: quirks.chat_path.to_owned(), body, header: None }
}

fn message(role: &str, content: Value) -> Value {
    let mut message = json!({ "role": role });
    message["content"] = content;
    message
}

/// A tool's message holds only text, so its images follow in the user's.
fn user_turn(
    messages: &mut Vec<Value>,
    results: &[Outcome<'_>],
    pieces: &[Piece<'_>],
    quirks: Quirks,
) {
    let mut following = Vec::new();
    for result in results {
        let texts = result.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Image(_) => {
                following.push(*piece);
                "[The image follows.]"
            }
        });
        let mut answer = message("tool", texts.collect::<Vec<_>>().join("\n\n").into());
        answer["tool_call_id"] = result.call.as_ref().into();
        messages.push(answer);
    }
    if !following.is_empty() {
        following.insert(0, Piece::Text("Images from the tool results above, in order:"));
    }
    following.extend(pieces);
    if following.is_empty() {
        return;
    }
    if quirks.strict_turns && !results.is_empty() {
        messages.push(message("assistant", "I have the results.".into()));
    }
    let content = as_plain_text(&following).map(Value::from);
    messages.push(message("user", content.unwrap_or_else(|| following.iter().map(part).collect())));
}

fn part(piece: &Piece<'_>) -> Value {
    match piece {
        Piece::Text(text) => json!({ "type": "text", "text": text }),
        Piece::Image(picture) => {
            json!({ "type": "image_url", "image_url": { "url": picture.data_url() } })
        }
    }
}

fn assistant(said: &[ReplyPart<'_>], quirks: Quirks) -> Value {
    let (mut content, mut reasoning, mut calls) = (String::new(), String::new(), Vec::new());
    let mut first_signature = &Value::Null;
    for part in said {
        match part {
            ReplyPart::Text { text, .. } => content.push_str(text),
            ReplyPart::Reasoning { text, signature } => {
                reasoning.push_str(text);
                first_signature =
                    signature.filter(|_| first_signature.is_null()).unwrap_or(first_signature);
            }
            ReplyPart::Call(call) => {
                calls.push(tool_call(call, calls.is_empty() && quirks.signed_calls))
            }
        }
    }

    // Gateways to Anthropic refuse empty text, and so get null.
    let content = if content.is_empty() { Value::Null } else { content.into() };
    let mut message = message("assistant", content);
    if quirks.reasoning_in_content && !reasoning.is_empty() {
        let thought = json!([{ "type": "text", "text": reasoning }]);
        let answer = message["content"].as_str().map(|text| part(&Piece::Text(text)));
        let thinking = json!({ "type": "thinking", "thinking": thought, "closed": true });
        message["content"] = std::iter::once(thinking).chain(answer).collect();
    } else if !reasoning.is_empty() || quirks.reasoned_calls {
        // The reasoning goes back in the field that it came in.
        message[first_signature["field"].as_str().unwrap_or("reasoning_content")] =
            reasoning.into();
    }
    if let Some(details) = first_signature.get("details") {
        message["reasoning_details"] = details.clone();
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

fn tool_call(call: &Call<'_>, needs_signature: bool) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments });
    let mut wire = json!({ "id": call.id, "type": "function", "function": function });
    if let Some(extra) = call.extra {
        wire["extra_content"] = extra.clone();
    } else if needs_signature {
        // Google's stand-in for the signature of a call that Gemini did not make.
        let google = json!({ "thought_signature": "skip_thought_signature_validator" });
        wire["extra_content"] = json!({ "google": google });
    }
    wire
}
