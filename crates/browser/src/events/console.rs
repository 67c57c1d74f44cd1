//! Console calls, uncaught exceptions and the browser's own complaints about a page.

use porthole_cdp::{ExceptionDetails, RemoteObject, StackLocation, StackTrace};
use porthole_protocol::{ConsoleEntry, ConsoleLevel, StackFrame};
use porthole_text::clip;
use serde::Deserialize;
use serde_json::Value;

use crate::browser::BrowserContext;
use crate::page::Page;

const MAX_TEXT: usize = 2000;
const MAX_STACK: usize = 12;
/// The number of a document's errors whose source is looked up.
const MAX_TRACED: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ConsoleCall {
    r#type: String,
    args: Vec<RemoteObject>,
    stack_trace: StackTrace,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ExceptionThrown {
    exception_details: ExceptionDetails,
    timestamp: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct EntryAdded {
    entry: LogEntry,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LogEntry {
    level: String,
    text: String,
    stack_trace: StackTrace,
    #[serde(flatten)]
    location: StackLocation,
    timestamp: f64,
}

pub(super) fn called(context: &BrowserContext, page: &Page, call: ConsoleCall, dropped: usize) {
    if dropped > 0 {
        page.change(|tab, _| tab.console.count_dropped(dropped, call.r#type == "error"));
    }
    let level = match call.r#type.as_str() {
        "error" | "assert" => ConsoleLevel::Error,
        "warning" => ConsoleLevel::Warning,
        "clear" | "endGroup" => return,
        _ => ConsoleLevel::Info,
    };
    let stack = stack_of(call.stack_trace, None);
    add(context, page, level, &format_call(&call.args), stack, call.timestamp);
}

pub(super) fn thrown(context: &BrowserContext, page: &Page, event: ExceptionThrown) {
    let ExceptionDetails { text, exception, stack_trace, location } = event.exception_details;
    let text = match exception {
        Some(exception) => format!("{} {}", lead_in(&text), exception.describe()),
        None => text,
    };
    let stack = stack_of(stack_trace, Some(location));
    add(context, page, ConsoleLevel::Error, &text, stack, event.timestamp);
}

/// The text sometimes repeats the exception after these words.
fn lead_in(text: &str) -> &'static str {
    let in_promise = "Uncaught (in promise)";
    if text.starts_with(in_promise) { in_promise } else { "Uncaught" }
}

pub(super) fn logged(context: &BrowserContext, page: &Page, EntryAdded { entry }: EntryAdded) {
    // The list of requests tells those failures better.
    if entry.text.starts_with("Failed to load resource") {
        return;
    }
    let level = match entry.level.as_str() {
        "error" => ConsoleLevel::Error,
        "warning" => ConsoleLevel::Warning,
        _ => return,
    };
    let stack = stack_of(entry.stack_trace, Some(entry.location));
    add(context, page, level, &entry.text, stack, entry.timestamp);
}

fn add(
    context: &BrowserContext,
    page: &Page,
    level: ConsoleLevel,
    text: &str,
    stack: Vec<StackFrame>,
    timestamp: f64,
) {
    let text = page.secrets().clip(text, MAX_TEXT);
    let at = timestamp as i64;
    let is_error = level == ConsoleLevel::Error;
    let mut to_trace = None;
    page.change(|tab, id| {
        if is_error {
            tab.console.add_problem(text.clone(), stack.clone());
        }
        let trace = (is_error && tab.console.errors < MAX_TRACED).then(|| (id, stack.clone()));
        let entry = ConsoleEntry { id, level, text, count: 1, stack, source: None, at };
        if tab.console.add(entry, id) {
            to_trace = trace;
        }
    });
    if let Some((id, stack)) = to_trace {
        let (context, page) = (context.clone(), page.clone());
        tokio::spawn(async move {
            if let Some(source) = context.source_of(&page, &stack).await {
                page.change(|tab, clock| tab.console.set_source(id, source, clock));
            }
        });
    }
}

/// A syntax error has a location and no stack.
fn stack_of(trace: StackTrace, location: Option<StackLocation>) -> Vec<StackFrame> {
    let mut frames = trace.call_frames;
    if frames.is_empty() {
        frames.extend(location.filter(|location| location.line_number.is_some()));
    }
    let from_one = |number: i64| u32::try_from(number + 1).unwrap_or_default().max(1);
    let convert = |frame: &StackLocation| StackFrame {
        function: clip(&frame.function_name, 100).into_owned(),
        url: clip(&frame.url, 1000).into_owned(),
        line: from_one(frame.line_number.unwrap_or_default()),
        column: from_one(frame.column_number),
    };
    frames.iter().filter(|frame| !frame.url.is_empty()).take(MAX_STACK).map(convert).collect()
}

/// Fills in format specifiers such as `%s`, as a console does.
fn format_call(args: &[RemoteObject]) -> String {
    let mut args = args.iter();
    let Some(first) = args.next() else { return String::new() };
    let template = first.describe();
    let mut parts = template.split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_slot = matches!(first.value, Some(Value::String(_)))
            && part.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']);
        match is_slot.then(|| args.next()).flatten() {
            Some(_style) if part.starts_with('c') => text += &part[1..],
            Some(arg) => text += &(arg.describe() + &part[1..]),
            None => text += &format!("%{part}"),
        }
    }
    args.fold(text, |text, arg| format!("{text} {}", arg.describe()))
}
