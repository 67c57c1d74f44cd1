//! Commands, and the jobs that run on in the background.

mod bash;
mod delegate;
mod job;
mod report;
mod service;
mod tfdesign;

use std::time::Duration;

use porthole_protocol::{Job, JobId, JobState};
use porthole_tool::{Result, RunContext};
use porthole_workspace::ProcessError;

pub use self::bash::Bash;
pub use self::delegate::Delegate;
pub use self::job::Jobs;
pub use self::tfdesign::TfDesign;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

/// Models write 0 for "none".
fn timeout(milliseconds: Option<u64>) -> Duration {
    let given = milliseconds.filter(|&ms| ms > 0).map(Duration::from_millis);
    given.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_TIMEOUT)
}

/// Gives the job once it has ended or `is_ready`, or as it is when time is up or the user stops.
async fn wait_for_job(
    id: &JobId,
    patience: Duration,
    is_ready: impl Fn(&Job) -> bool,
    cx: &RunContext,
) -> Result<Job> {
    let mut jobs = cx.workspace().jobs();
    let is_awaited = |job: &Job| job.id == *id && job.state == JobState::Running && !is_ready(job);
    tokio::select! {
        _ = jobs.wait_for(|jobs| !jobs.iter().any(is_awaited)) => {}
        () = tokio::time::sleep(patience) => {}
        () = cx.cancelled().cancelled() => {}
    }
    let job = jobs.borrow().iter().find(|job| job.id == *id).cloned();
    Ok(job.ok_or_else(|| ProcessError::NoSuchJob(id.clone()))?)
}
