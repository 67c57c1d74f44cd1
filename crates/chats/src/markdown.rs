//! A session as a Markdown document.

use porthole_proofs::describe_proofs;
use porthole_protocol::{
    Attachment, CallResult, CallStatus, Event, FileDiff, Outcome, Prompt, Record, SessionSummary,
    View,
};
use porthole_session::Timeline;

pub(crate) fn of_session(session: &SessionSummary, records: &[Record]) -> String {
    let mut blocks = vec![format!("# {}", session.title)];
    for record in Timeline::new(records).conversation() {
        blocks.extend(block(&record.event));
    }
    blocks.join("\n\n") + "\n"
}

fn block(event: &Event) -> Option<String> {
    match event {
        Event::TurnStarted { prompt, model, .. } => {
            Some(format!("## You\n\n{}\n\n## Porthole ({model})", with_files(prompt)))
        }
        Event::PromptQueued { prompt, .. } => Some(format!("**You:** {}", with_files(prompt))),
        Event::Replied { reply, .. } => Some(reply.text()).filter(|text| !text.trim().is_empty()),
        Event::CallFinished { result, .. } => Some(call(result)),
        Event::ProofsFinished { reports } => Some(fenced("text", &describe_proofs(reports))),
        Event::GateFinished { run, .. } => Some(fenced("text", &run.to_string())),
        Event::TurnEnded { outcome: Outcome::Failed { failure } } => {
            Some(format!("**Failed:** {failure}"))
        }
        Event::TurnEnded { outcome: Outcome::Stopped | Outcome::Interrupted } => {
            Some("**Stopped.**".to_owned())
        }
        _ => None,
    }
}

fn with_files(prompt: &Prompt) -> String {
    let files = prompt.attachments.iter().filter_map(attached_file);
    files.fold(prompt.text.clone(), |text, file| format!("{text}\n\n{file}"))
}

/// The text is given where the project cannot give it again.
fn attached_file(attachment: &Attachment) -> Option<String> {
    let (name, text) = match attachment {
        Attachment::File { path, .. } => (path.clone(), None),
        Attachment::Excerpt { excerpt: it } => {
            (format!("{}:{}-{}", it.path, it.first_line, it.last_line), Some(&it.text))
        }
        Attachment::Document { document } => (document.name.clone(), Some(&document.text)),
        Attachment::Quote { source, text } => (source.clone(), Some(text)),
        Attachment::Terminal { text } => ("terminal output".to_owned(), Some(text)),
        _ => return None,
    };
    let ticks = backticks_around(&name, 1);
    let text = text.map(|text| format!("\n\n{}", fenced("text", text))).unwrap_or_default();
    Some(format!("Attached {ticks} {name} {ticks}{text}"))
}

fn call(result: &CallResult) -> String {
    let label = &result.label;
    let verb = match result.status {
        CallStatus::Done => label.done.clone(),
        CallStatus::Failed => format!("{} (failed)", label.doing),
        CallStatus::Refused => format!("{} (refused)", label.doing),
        CallStatus::Interrupted => format!("{} (stopped)", label.doing),
    };
    let subject = label.subject.lines().next().unwrap_or_default();
    let ticks = backticks_around(subject, 1);
    let line = format!("- {verb} {ticks} {subject} {ticks}");
    match &result.view {
        Some(View::Diff { files }) => {
            format!("{line}\n\n{}", fenced("diff", &files.iter().map(diff).collect::<String>()))
        }
        Some(View::Terminal { command, .. }) => {
            format!("{line}\n\n{}", fenced("console", &format!("$ {command}\n{}", result.text())))
        }
        _ if subject.is_empty() => format!("- {verb}"),
        _ => line,
    }
}

fn diff(file: &FileDiff) -> String {
    let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
    lines.fold(format!("@@ {}\n", file.path), |text, line| format!("{text}{line}\n"))
}

fn fenced(language: &str, code: &str) -> String {
    let fence = backticks_around(code, 3);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

/// More than any run of them in the code, which so cannot close its own fence.
fn backticks_around(code: &str, at_least: usize) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}
