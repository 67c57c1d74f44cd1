use porthole_protocol::ToolOffer;
use serde_json::{Value, json};

use crate::wire::history::{Piece, ReplyPart, Turn, as_plain_text};
use crate::wire::{OutgoingRequest, Prompt};

const NAMESPACE: &str = "porthole";

pub(in crate::wire) fn encode(prompt: &Prompt<'_>) -> OutgoingRequest {
    let Prompt { request, quirks, .. } = prompt;
    let at_start = request.tools.iter().filter(|tool| !prompt.is_added_inline(tool));
    let at_start: Vec<&ToolOffer> = at_start.collect();
    let mut tools: Vec<Value> = at_start.iter().map(|tool| function(prompt, tool)).collect();
    let namespaced = if quirks.namespaced_tools { at_start.as_slice() } else { &[] };
    if !namespaced.is_empty() {
        tools = vec![json!({
            "type": "namespace",
            "name": NAMESPACE,
            "description": "The tools for working on the user's project.",
            "tools": tools,
        })];
    }
    let mut body = prompt.body(tools);
    if quirks.limits_reply {
        body["max_output_tokens"] = prompt.reply_limit().into();
    }
    body["store"] = false.into();
    if !request.system.is_empty() {
        body["instructions"] = request.system.into();
    }
    if quirks.asks_reasoning {
        body["reasoning"] = json!({ "summary": "auto" });
    }
    if let Some(effort) = prompt.effort() {
        body["reasoning"]["effort"] = effort.name().into();
    }
    if quirks.returns_reasoning {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }

    let mut input = Vec::new();
    for turn in &prompt.turns {
        match turn {
            Turn::User { results, pieces } => {
                for result in results {
                    let mut item =
                        json!({ "type": "function_call_output", "call_id": result.call });
                    item["output"] = content(&result.pieces);
                    input.push(item);
                }
                let loaded = results.iter().flat_map(|result| &result.loaded);
                let tools: Vec<_> = loaded.map(|tool| function(prompt, tool)).collect();
                if !tools.is_empty() {
                    input.push(
                        json!({ "type": "additional_tools", "role": "developer", "tools": tools }),
                    );
                }
                if !pieces.is_empty() {
                    input.push(json!({ "role": "user", "content": content(pieces) }));
                }
            }
            Turn::Assistant(said) => {
                input.extend(said.iter().filter_map(|part| reply_item(part, namespaced)));
            }
        }
    }
    body["input"] = input.into();
    OutgoingRequest { path: "responses".into(), body, header: None }
}

fn function(prompt: &Prompt<'_>, tool: &ToolOffer) -> Value {
    let mut wire = prompt.tool(tool, "parameters");
    wire["type"] = "function".into();
    // The default is strict, which makes every optional argument a required one.
    wire["strict"] = false.into();
    wire
}

fn content(pieces: &[Piece<'_>]) -> Value {
    let parts = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => json!({ "type": "input_text", "text": text }),
        Piece::Image(picture) => {
            json!({ "type": "input_image", "image_url": picture.data_url(), "detail": "auto" })
        }
    });
    as_plain_text(pieces).map_or_else(|| parts.collect(), Value::from)
}

fn reply_item(said: &ReplyPart<'_>, namespaced: &[&ToolOffer]) -> Option<Value> {
    match said {
        ReplyPart::Text { text, phase } => {
            let mut item = json!({ "type": "message", "role": "assistant", "content": text });
            if let Some(phase) = phase {
                item["phase"] = (*phase).into();
            }
            Some(item)
        }
        ReplyPart::Reasoning { signature, .. } => {
            signature.filter(|item| item["type"] == "reasoning").cloned()
        }
        ReplyPart::Call(call) => {
            let mut item = json!({
                "type": "function_call",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.arguments,
            });
            if namespaced.iter().any(|tool| tool.name == call.name) {
                item["namespace"] = NAMESPACE.into();
            }
            Some(item)
        }
    }
}
