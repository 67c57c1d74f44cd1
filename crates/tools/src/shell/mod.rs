//! Commands, and the jobs that run on in the background.

mod app;
mod bash;
mod delegate;
mod input;
mod job;
mod report;
mod service;
mod tfdesign;

use std::time::Duration;

use porthole_protocol::{Job, JobId, JobState};
use porthole_tool::{Output, Result, RunContext};
use porthole_workspace::{ProcessError, Watch};

pub use self::app::StartApp;
pub use self::bash::Bash;
pub use self::delegate::Delegate;
pub use self::job::Jobs;
pub use self::tfdesign::TfDesign;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_TIMEOUT: Duration = Duration::from_secs(3600);

/// Models write 0 for "none".
fn timeout(milliseconds: Option<u64>) -> Duration {
    let given = milliseconds.filter(|&ms| ms > 0).map(Duration::from_millis);
    given.unwrap_or(DEFAULT_TIMEOUT).min(MAX_TIMEOUT)
}

async fn run_in_foreground(line: &str, timeout: Duration, cx: &RunContext) -> Result<Output> {
    let output = |text: &str| cx.ports().progress.output(text);
    let watch = Watch { timeout, cancel: cx.cancelled(), output: &output };
    let is_sandboxed = cx.workspace().is_sandboxed(line).await?;
    Ok(report::command(cx.workspace().run(line, watch).await?, timeout, is_sandboxed))
}

/// Gives the job once it has ended or `is_ready`, or as it is when time is up or the user stops.
async fn wait_for_job(
    id: &JobId,
    wait_limit: Duration,
    is_ready: impl Fn(&Job) -> bool,
    cx: &RunContext,
) -> Result<Job> {
    let mut jobs = cx.workspace().jobs()?;
    let is_awaited = |job: &Job| job.id == *id && job.state == JobState::Running && !is_ready(job);
    tokio::select! {
        _ = jobs.wait_for(|jobs| !jobs.iter().any(is_awaited)) => {}
        () = tokio::time::sleep(wait_limit) => {}
        () = cx.cancelled().cancelled() => {}
    }
    let job = jobs.borrow().iter().find(|job| job.id == *id).cloned();
    Ok(job.ok_or_else(|| ProcessError::NoSuchJob(id.clone()))?)
}
