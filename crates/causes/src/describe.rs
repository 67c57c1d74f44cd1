//! A trace and a bisection as a model, or a terminal, reads them.

use porthole_protocol::{
    BisectTrial, Bisection, ChangeSource, FileDiff, HistoryChange, Logpoint, OriginKind,
    ProofEnding, RevertOutcome, Trace, TraceOrigin, TracedFunction, TracedResponse, Variable,
};

const MAX_DIFF_LINES: usize = 120;

pub fn describe_trace(trace: &Trace) -> String {
    let mut lines = vec![match trace.run.ending {
        ProofEnding::Passed => "The proof passes.".to_owned(),
        ProofEnding::Failed => format!("The proof fails. {}", trace.run.message),
        ProofEnding::CouldNotRun => format!("The proof could not run. {}", trace.run.message),
    }];
    if let Some(text) = &trace.text {
        lines.push(format!("The text {text:?} was last set in the step: {}", trace.step));
    }
    match &trace.origin {
        Some(origin) => lines.extend(origin_lines(origin)),
        None if trace.text.is_some() => {
            lines.push("No line of the project was seen to write it.".into())
        }
        None => {}
    }
    if !trace.functions.is_empty() {
        lines.push("\nThe project's functions that ran, the likeliest cause first:".to_owned());
        lines.extend(trace.functions.iter().flat_map(function_lines));
    }
    if trace.more_functions > 0 {
        lines.push(format!("  and {} more", trace.more_functions));
    }
    if !trace.responses.is_empty() {
        lines.push("\nResponses that hold the same value:".to_owned());
        lines.extend(trace.responses.iter().map(response_line));
    }
    lines.extend(trace.logpoints.iter().flat_map(logpoint_lines));
    lines.extend(trace.notes.iter().map(|note| format!("\n{note}")));
    lines.join("\n")
}

fn origin_lines(origin: &TraceOrigin) -> Vec<String> {
    let TraceOrigin { kind, place, function, code, values, hits } = origin;
    let verb = match kind {
        OriginKind::Write => "Written",
        OriginKind::Markup => "Its markup is",
        OriginKind::Throw => "An error came up",
    };
    let within = function.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
    let mut lines = vec![format!("\n{verb} at {place}{within}:")];
    lines.extend((!code.is_empty()).then(|| format!("  {code}")));
    if !values.is_empty() {
        lines.push(match hits {
            1 => "The values there:".to_owned(),
            _ => format!("The values there, in the one of {hits} runs that fits best:"),
        });
        lines.extend(values.iter().map(|it| format!("  {} = {}", it.name, it.value)));
    }
    lines
}

fn function_lines(function: &TracedFunction) -> Vec<String> {
    let TracedFunction { name, place, calls, returned, values, returned_the_value } = function;
    let mut head = format!("  {name} at {place}");
    head.extend((*calls > 1).then(|| format!(", {calls} calls")));
    let returned = returned.as_ref().filter(|it| *it != "undefined");
    head.extend(returned.map(|value| format!(", returned {value}")));
    head.extend(returned_the_value.then_some(" (the value shown)"));
    let values = (!values.is_empty()).then(|| format!("      {}", in_a_line(values)));
    [head].into_iter().chain(values).collect()
}

fn response_line(TracedResponse { method, url, status, path, excerpt }: &TracedResponse) -> String {
    let path = path.as_ref().map(|path| format!("{path} = ")).unwrap_or_default();
    format!("  {method} {url} ({status}): {path}{excerpt}")
}

fn logpoint_lines(Logpoint { place, code, count, hits, problem }: &Logpoint) -> Vec<String> {
    let outcome = match (problem, count) {
        (Some(problem), _) => return vec![format!("\nLogpoint {place}: {problem}")],
        (_, 0) => "was not seen to run".to_owned(),
        (_, 1) => "ran once".to_owned(),
        _ if hits.len() < *count as usize => format!("ran {count} times, the last {}", hits.len()),
        _ => format!("ran {count} times"),
    };
    let hits = hits.iter().map(|hit| format!("  Step {}: {}", hit.step, in_a_line(&hit.values)));
    [format!("\nLogpoint {place} {outcome}: {code}")].into_iter().chain(hits).collect()
}

fn in_a_line(values: &[Variable]) -> String {
    values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect::<Vec<_>>().join(", ")
}

pub fn describe_trial(BisectTrial { version, ending, reason }: &BisectTrial) -> String {
    let result = match ending {
        Some(ProofEnding::Passed) => "passes",
        Some(ProofEnding::Failed) => "fails",
        Some(ProofEnding::CouldNotRun) => "skipped",
        None => "running",
    };
    let reason = reason.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{result:7} {version}{reason}")
}

/// The last line ends with the change's subject. `advice` follows what is said of a revert.
pub fn describe_bisection(found: &Bisection, advice: &str) -> String {
    let mut lines = vec![format!("The proof fails: {}\n", found.message)];
    let mut diff: Vec<String> = found.hunks.iter().flat_map(diff_lines).collect();
    let more = diff.split_off(diff.len().min(MAX_DIFF_LINES)).len();
    lines.extend(diff);
    lines.extend((more > 0).then(|| format!("… and {more} more lines")));
    let revert = match found.revert {
        RevertOutcome::Passes => "With that reverted in the present files, the proof passes.",
        RevertOutcome::DoesNotPass => {
            "With that reverted in the present files, the proof still does not pass."
        }
        RevertOutcome::Conflicts => "That cannot be reverted by itself in the present files.",
    };
    lines.push(format!("\n{revert} {advice}").trim_end().to_owned());
    match &found.changes[..] {
        [change] => lines.push(format!("It broke with {}", describe_change(change))),
        several => {
            lines.push("It broke with one of these, between which the app cannot run:".to_owned());
            lines.extend(several.iter().map(|change| format!("  {}", describe_change(change))));
        }
    }
    lines.join("\n")
}

fn diff_lines(file: &FileDiff) -> Vec<String> {
    let mut lines = Vec::new();
    for hunk in &file.hunks {
        let changed = hunk.lines.iter().find(|line| line.old.is_none() || line.new.is_none());
        let number = changed.and_then(|line| line.new.or(line.old)).unwrap_or(1);
        lines.push(format!("{}:{number}", file.path));
        lines.extend(hunk.lines.iter().map(ToString::to_string));
    }
    match &file.omitted {
        Some(why) => lines.push(format!("{} ({why})", file.path)),
        None if lines.is_empty() => lines.push(file.path.clone()),
        None => {}
    }
    lines
}

pub(crate) fn describe_change(HistoryChange { source, subject }: &HistoryChange) -> String {
    match source {
        ChangeSource::Commit { hash, .. } => format!("commit {}: {subject}", short(hash)),
        ChangeSource::Turn { chat, commit: None, .. } => {
            format!("a turn of the chat {chat:?}: {subject}")
        }
        ChangeSource::Turn { chat, commit: Some(hash), .. } => {
            format!("a turn of the chat {chat:?}, now in commit {}: {subject}", short(hash))
        }
        ChangeSource::Uncommitted => subject.to_lowercase(),
    }
}

fn short(hash: &str) -> &str {
    hash.get(..8).unwrap_or(hash)
}
