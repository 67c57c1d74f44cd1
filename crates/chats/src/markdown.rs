//! A session as a Markdown document.

use porthole_proofs::describe_proofs;
use porthole_protocol::{
    CallResult, CallStatus, Event, FileDiff, Outcome, Record, SessionSummary, View,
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
            Some(format!("## You\n\n{}\n\n## Porthole ({model})", prompt.text))
        }
        Event::PromptQueued { prompt, .. } => Some(format!("**You:** {}", prompt.text)),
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
