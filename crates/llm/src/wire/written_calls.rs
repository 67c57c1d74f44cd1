//! A local server with no parser for its model leaves the calls in the text. They are taken for
//! calls only where they end the reply, outside a code block, so that an example is never run.

use porthole_protocol::{CallId, Part, ToolCall, ToolOffer};
use serde_json::{Map, Value};

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";
/// Qwen often leaves the outer tag out.
const FUNCTION: &str = "<function=";
const MISTRAL: &str = "[TOOL_CALLS]";

/// A tool's name and its arguments.
type Written = (String, Value);

/// Looks at the last text, or at the reasoning of a reply that has nothing else.
pub(super) fn recover(parts: &mut Vec<Part>, tools: &[ToolOffer]) {
    if tools.is_empty() || parts.iter().any(|part| matches!(part, Part::Call { .. })) {
        return;
    }
    let last_words = parts.iter_mut().rev().find_map(|part| match part {
        Part::Text { text, .. } | Part::Reasoning { text, signature: None } => {
            Some(text).filter(|text| !text.trim().is_empty())
        }
        _ => None,
    });
    let Some(text) = last_words else { return };
    let Some((start, calls)) = find(text, tools) else { return };
    text.truncate(text[..start].trim_end().len());
    parts.extend(calls.into_iter().map(|(name, arguments)| Part::Call {
        call: ToolCall::new(CallId::generate(), name, arguments.to_string()),
    }));
}

/// Where the calls begin, and the calls.
fn find(text: &str, tools: &[ToolOffer]) -> Option<(usize, Vec<Written>)> {
    let Some(start) = [OPEN, FUNCTION, MISTRAL].iter().filter_map(|tag| text.find(tag)).min()
    else {
        // Bare JSON counts only as the whole reply, and only for a tool that is on offer.
        let call = from_json(&serde_json::from_str(text).ok()?)?;
        return tools.iter().any(|tool| tool.name == call.0).then(|| (0, vec![call]));
    };
    let (before, written) = text.split_at(start);
    if before.matches('`').count() % 2 == 1 {
        return None;
    }
    let calls: Vec<Written> = match written.strip_prefix(MISTRAL) {
        Some(rest) => from_mistral(rest)?,
        None => from_tags(written, tools)?,
    };
    (!calls.is_empty()).then_some((start, calls))
}

fn from_tags(mut rest: &str, tools: &[ToolOffer]) -> Option<Vec<Written>> {
    let mut calls = Vec::new();
    while !rest.is_empty() {
        let inside = rest.strip_prefix(OPEN).unwrap_or(rest).trim_start();
        let (call, after) = if let Some(function) = inside.strip_prefix(FUNCTION) {
            let (body, after) = function.split_once("</function>")?;
            (from_function_tag(body, tools)?, after)
        } else {
            let (body, after) = rest.strip_prefix(OPEN)?.split_once(CLOSE)?;
            let json = serde_json::from_str(body).ok();
            (json.map_or_else(|| from_argument_tags(body, tools), |it| from_json(&it))?, after)
        };
        calls.push(call);
        rest = after.trim_start().strip_prefix(CLOSE).unwrap_or(after).trim();
    }
    Some(calls)
}

/// Qwen's `name><parameter=key>value</parameter>…`, or Llama's `name>{…}`.
fn from_function_tag(body: &str, tools: &[ToolOffer]) -> Option<Written> {
    let (name, mut rest) = body.split_once('>')?;
    if let Ok(arguments @ Value::Object(_)) = serde_json::from_str(rest) {
        return Some((name.to_owned(), arguments));
    }
    let mut arguments = Map::new();
    while !rest.trim().is_empty() {
        let (key, after) = rest.trim_start().strip_prefix("<parameter=")?.split_once('>')?;
        let (value, after) = after.split_once("</parameter>")?;
        // The template puts one line break on either side of a value.
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        arguments.insert(key.to_owned(), typed(value, name, key, tools));
        rest = after;
    }
    Some((name.to_owned(), arguments.into()))
}

/// GLM's `name<arg_key>key</arg_key><arg_value>value</arg_value>…`.
fn from_argument_tags(body: &str, tools: &[ToolOffer]) -> Option<Written> {
    let mut pieces = body.split("<arg_key>");
    let name = pieces.next()?.trim();
    let mut arguments = Map::new();
    for piece in pieces {
        let (key, value) = piece.split_once("</arg_key>")?;
        let value = value.trim().strip_prefix("<arg_value>")?.strip_suffix("</arg_value>")?;
        arguments.insert(key.to_owned(), typed(value, name, key, tools));
    }
    // With no arguments, any word between the tags would pass for a name.
    let is_name = !arguments.is_empty() || tools.iter().any(|tool| tool.name == name);
    is_name.then(|| (name.to_owned(), arguments.into()))
}

/// A JSON list of calls, or `name[ARGS]{…}` for each.
fn from_mistral(written: &str) -> Option<Vec<Written>> {
    if let Ok(Value::Array(calls)) = serde_json::from_str(written) {
        return calls.iter().map(from_json).collect();
    }
    let call = |piece: &str| {
        let (name, arguments) = piece.split_once("[ARGS]")?;
        Some((name.trim().to_owned(), serde_json::from_str(arguments).ok()?))
    };
    written.split(MISTRAL).map(call).collect()
}

fn from_json(call: &Value) -> Option<Written> {
    let arguments = call.get("arguments").or(call.get("parameters"))?;
    Some((call["name"].as_str()?.to_owned(), arguments.clone()))
}

/// Tags do not say whether `5` is a number or a text, so the tool's schema decides.
fn typed(value: &str, tool: &str, key: &str, tools: &[ToolOffer]) -> Value {
    let offer = tools.iter().find(|offer| offer.name == tool);
    let kind = offer.and_then(|offer| offer.parameters["properties"][key]["type"].as_str());
    let parsed = kind.filter(|kind| *kind != "string").and_then(|_| value.parse().ok());
    parsed.unwrap_or_else(|| value.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn recovered(text: &str) -> (String, Vec<String>) {
        let properties = json!({ "path": { "type": "string" }, "limit": { "type": "integer" } });
        let read = ToolOffer {
            name: "read".to_owned(),
            description: String::new(),
            parameters: json!({ "properties": properties }),
            loaded_by: None,
        };
        let mut parts = vec![Part::text(text)];
        recover(&mut parts, &[read]);
        let (mut left, mut calls) = (String::new(), Vec::new());
        for part in parts {
            match part {
                Part::Call { call } => calls.push(call.name + &call.arguments),
                Part::Text { text, .. } | Part::Reasoning { text, .. } => left += &text,
            }
        }
        (left, calls)
    }

    #[test]
    fn each_familys_spelling_is_a_call() {
        let spellings = [
            r#"<tool_call>{"name": "read", "arguments": {"path": "7", "limit": 5}}</tool_call>"#,
            "<tool_call>\n<function=read>\n<parameter=path>\n7\n</parameter>\n\
             <parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>\n",
            "<function=read><parameter=path>7</parameter><parameter=limit>5</parameter></function>",
            r#"<function=read>{"path": "7", "limit": 5}</function>"#,
            "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>7</arg_value>\n\
             <arg_key>limit</arg_key><arg_value>5</arg_value>\n</tool_call>",
            r#"[TOOL_CALLS]read[ARGS]{"path": "7", "limit": 5}"#,
        ];
        let call = r#"read{"path":"7","limit":5}"#;
        for written in spellings {
            let (left, calls) = recovered(&format!("I will look.\n\n{written}{written}"));
            assert_eq!((left.as_str(), calls), ("I will look.", vec![call.to_owned(); 2]));
        }
        let bare = r#"{"name": "read", "parameters": {"path": "7", "limit": 5}}"#;
        assert_eq!(recovered(bare).1, [call]);
    }

    #[test]
    fn an_example_stays_text() {
        let call = r#"<tool_call>{"name": "read", "arguments": {}}</tool_call>"#;
        let examples = [
            format!("It looks like this:\n```\n{call}"),
            format!("{call} is what Qwen writes."),
            "Close each <tool_call> with </tool_call>".to_owned(),
            r#"{"name": "Ada", "arguments": {}}"#.to_owned(),
        ];
        for text in examples {
            assert_eq!(recovered(&text), (text, Vec::new()));
        }
    }
}
