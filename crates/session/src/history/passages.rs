//! All that was said in a session, whether or not the model still has it.

use porthole_protocol::{Event, Part, Record};
use porthole_tool::HistoryEntry;
use serde_json::Value;

use super::abridge::text_of;
use super::prompt::content_of;
use super::timeline::Timeline;

pub fn passages(records: &[Record]) -> Vec<HistoryEntry> {
    Timeline::new(records).conversation().flat_map(passages_in).collect()
}

fn passages_in(record: &Record) -> Vec<HistoryEntry> {
    let passage = |source: &str, tool: Option<&String>, text: String| HistoryEntry {
        number: record.seq,
        source: source.to_owned(),
        tool: tool.cloned(),
        text,
    };
    match &record.event {
        Event::TurnStarted { prompt, .. } | Event::PromptQueued { prompt, .. } => {
            vec![passage("The user said", None, text_of(&content_of(prompt)))]
        }
        Event::Replied { reply, .. } => {
            let said = reply.parts.iter().filter_map(|part| match part {
                Part::Text { text, .. } => Some(passage("You said", None, text.clone())),
                Part::Call { call } => {
                    let source = format!("You called {}", call.name);
                    Some(passage(&source, Some(&call.name), readable(&call.arguments)))
                }
                Part::Reasoning { .. } => None,
            });
            said.collect()
        }
        Event::CallFinished { result, .. } => {
            let subject = result.label.subject.lines().next().unwrap_or_default();
            let source = format!("{} {subject}", result.label.done);
            vec![passage(&source, Some(&result.tool), result.text())]
        }
        Event::Reported { text } => vec![passage("A task reported", None, text.clone())],
        Event::GateFinished { run, .. } => vec![passage("The gate ran", None, run.to_string())],
        _ => Vec::new(),
    }
}

/// The arguments without JSON's escapes, so that a file that was written is found by its own words.
fn readable(arguments: &str) -> String {
    let Ok(Value::Object(fields)) = serde_json::from_str(arguments) else {
        return arguments.to_owned();
    };
    let line = |(name, value): (String, Value)| match value {
        Value::String(text) => format!("{name}: {text}\n"),
        other => format!("{name}: {other}\n"),
    };
    fields.into_iter().map(line).collect()
}
