//! Why a strict provider would refuse a request.

use std::collections::HashSet;

use serde_json::Value;

use crate::ModelRequest;
use crate::request::{Item, list, text};

pub(crate) fn fault(request: &ModelRequest) -> Option<String> {
    let history = request.history();
    if !matches!(history.first(), Some(Item::User(_))) {
        return Some("the history does not begin with the user".into());
    }
    if matches!(history.last(), Some(Item::Assistant)) {
        return Some("the history ends with the assistant".into());
    }
    if let Some(name) = request.tools().into_iter().find(|name| !is_name(name)) {
        return Some(format!("{name:?} is no valid name for a tool"));
    }
    request.messages().iter().find_map(content_fault).or_else(|| pairing_fault(&history))
}

fn content_fault(message: &Value) -> Option<String> {
    let content = &message["content"];
    let is_blank =
        |block: &Value| block["type"] == "text" && text(&block["text"]).trim().is_empty();
    if content == "" || content.as_array().is_some_and(Vec::is_empty) {
        Some("a message is empty".into())
    } else if list(content).iter().any(is_blank) {
        Some("a block of text is blank".into())
    } else if message["role"] == "tool" && !content.is_string() {
        Some("a tool's message holds more than text".into())
    } else {
        None
    }
}

/// Every call has exactly one result, before anyone speaks again.
fn pairing_fault(history: &[Item<'_>]) -> Option<String> {
    let (mut seen, mut waiting) = (HashSet::new(), HashSet::new());
    for item in history {
        match item {
            Item::Call { id, name, arguments } => {
                if !is_name(id) || !is_name(name) || !seen.insert(id) {
                    return Some(format!("the call {id:?} of {name:?} is misnamed or repeated"));
                }
                if !arguments.as_ref().is_some_and(Value::is_object) {
                    return Some(format!("the arguments of {id} are no JSON object"));
                }
                waiting.insert(id);
            }
            Item::Result { id, .. } if !waiting.remove(id) => {
                return Some(format!("the result {id:?} answers no call"));
            }
            Item::User(_) | Item::Assistant if !waiting.is_empty() => break,
            _ => {}
        }
    }
    (!waiting.is_empty()).then(|| format!("the calls {waiting:?} have no result after them"))
}

fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Protocol;

    fn fault_of(messages: &[&Value]) -> Option<String> {
        let (headers, body) = (Default::default(), json!({ "messages": messages }));
        fault(&ModelRequest { protocol: Protocol::OpenaiChat, path: String::new(), headers, body })
    }

    #[test]
    fn malformed_histories_are_caught() {
        let calling = |arguments: &str| {
            let call = json!({ "id": "a", "function": { "name": "read", "arguments": arguments } });
            json!({ "role": "assistant", "tool_calls": [call] })
        };
        let (call, broken) = (&calling("{}"), &calling("{"));
        let user = &json!({ "role": "user", "content": "Go." });
        let empty = &json!({ "role": "user", "content": "" });
        let answer = &json!({ "role": "assistant", "content": "Done." });
        let result = &json!({ "role": "tool", "tool_call_id": "a", "content": "ok" });

        assert_eq!(fault_of(&[user, call, result, user]), None);
        for (messages, words) in [
            (&[call, result][..], "begin with the user"),
            (&[user, answer], "ends with the assistant"),
            (&[empty], "empty"),
            (&[user, call], "no result"),
            (&[user, call, user, result], "no result"),
            (&[user, call, result, result], "answers no call"),
            (&[user, call, result, call, result], "repeated"),
            (&[user, broken, result], "no JSON object"),
        ] {
            let fault = fault_of(messages).unwrap_or_default();
            assert!(fault.contains(words), "{fault:?} does not say {words:?}");
        }
    }
}
