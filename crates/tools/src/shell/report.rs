//! What the model is told about a command or a job. The verdict comes last, where no cut loses it.

use std::time::Duration;

use porthole_protocol::{Job, JobState, Note, Tone, View};
use porthole_tool::{Output, Result, RunContext};
use porthole_workspace::{Ending, Finished, MAX_PRINTED_BYTES};

use super::input;
use crate::format::size;

const NOT_WRITABLE: &str = "The sandbox keeps it from changing .env files, agent and git settings, \
    and most paths outside the project. If it must, run it with unsandboxed: true.";

const ENV_FILE_KEPT: &str = "Git could not replace a .env file, which commands may not change \
    unasked. Check that git did the rest. `git restore .env` asks the user, and replaces the \
    file along with any edits of their own.";

const NOT_WRITABLE_ERRORS: [&str; 5] =
    ["Read-only file system", "EROFS", "esource busy", "EBUSY", "Operation not permitted"];

/// Causes are looked for this far back from the end.
const SEARCHED_BYTES: usize = 8000;

pub fn command(finished: Finished, timeout: Duration, is_sandboxed: bool) -> Output {
    let Finished { output, ending } = finished;
    let (verdict, note) = match ending {
        Ending::Exited(0) => (None, None),
        Ending::Exited(code) => (Some(format!("Exit code {code}.")), Some(format!("exit {code}"))),
        Ending::TimedOut => {
            let verdict = format!(
                "It timed out after {} ms and was ended. Give a longer timeout, or \
                 background: true if it is meant to keep running.",
                timeout.as_millis()
            );
            (Some(verdict), Some("timed out".to_owned()))
        }
        Ending::Cancelled => (Some("The user stopped it.".to_owned()), Some("stopped".to_owned())),
        Ending::Flooded => {
            let limit = size(MAX_PRINTED_BYTES);
            let verdict = format!("It printed more than {limit} and was ended. Filter its output.");
            (Some(verdict), Some("too much output".to_owned()))
        }
    };
    let failed = verdict.is_some();
    let mut notes: Vec<&str> = verdict.as_deref().into_iter().collect();
    if is_sandboxed {
        let end =
            &output[output.floor_char_boundary(output.len().saturating_sub(SEARCHED_BYTES))..];
        let shows = |signs: &[&str]| signs.iter().any(|sign| end.contains(sign));
        let went_wrong = matches!(ending, Ending::Exited(1..) | Ending::TimedOut);
        if end.lines().any(|line| line.contains("unable to unlink") && line.contains(".env")) {
            notes.push(ENV_FILE_KEPT);
        } else if went_wrong && shows(&NOT_WRITABLE_ERRORS) {
            notes.push(NOT_WRITABLE);
        }
    }
    if input::is_missed(&output, ending) {
        notes.push(input::HAND_OVER);
    }
    let note = note.map(|text| Note::new(Tone::Bad, text));
    Output { failed, note, ..Output::text(with_notes(output, &notes)) }
}

/// The job's output after `from`, and its state.
pub async fn job(job: &Job, from: u64, cx: &RunContext) -> Result<Output> {
    let output = cx.workspace().job_output(&job.id, from).await?;
    let mut text = output.text;
    if output.dropped > 0 {
        text.insert_str(0, &format!("[{} of earlier output is not kept]\n", size(output.dropped)));
    }
    let failed = matches!(job.state, JobState::Exited { code } if code != 0);
    let status = status(job);
    let more = format!(
        "For more, call job with {{\"action\": \"output\", \"id\": \"{}\", \"from\": {}}}; \
         its other actions are wait and kill.",
        job.id, output.next
    );
    let mut notes = vec![status.as_str()];
    if job.state == JobState::Running {
        notes.push(&more);
    }
    let note = match (job.state, &job.url) {
        (JobState::Running, Some(url)) if job.network => Note::new(Tone::Good, url),
        (JobState::Running, _) => Note::new(Tone::Plain, "running"),
        (JobState::Exited { code: 0 }, _) => Note::new(Tone::Plain, "finished"),
        (JobState::Exited { code }, _) => Note::new(Tone::Bad, format!("exit {code}")),
        (JobState::Killed, _) => Note::new(Tone::Plain, "stopped"),
    };
    let view = View::Terminal { command: job.command.clone(), job: Some(job.id.clone()) };
    Ok(Output { failed, note: Some(note), ..Output::text(with_notes(text, &notes)).view(view) })
}

/// The state of a job that was told to end. Its output is for the `output` action.
pub fn ended_job(job: &Job) -> Output {
    let view = View::Terminal { command: job.command.clone(), job: Some(job.id.clone()) };
    let note = if job.state == JobState::Killed { "stopped" } else { "had ended" };
    Output::text(status(job)).note(Tone::Plain, note).view(view)
}

pub fn status(job: &Job) -> String {
    let id = &job.id;
    match (job.state, &job.url) {
        (JobState::Running, Some(url)) if job.network => format!("Job {id} is running at {url}"),
        (JobState::Running, _) => format!("Job {id} is running."),
        (JobState::Exited { code }, _) => format!("Job {id} ended with exit code {code}."),
        (JobState::Killed, _) => format!("Job {id} was killed."),
    }
}

fn with_notes(mut output: String, notes: &[&str]) -> String {
    if output.is_empty() {
        output.push_str("(no output)");
    }
    if !notes.is_empty() {
        output.truncate(output.trim_end_matches('\n').len());
        output.push_str("\n\n");
        output.push_str(&notes.join("\n"));
    }
    output
}
