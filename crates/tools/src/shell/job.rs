use porthole_protocol::{Access, Job, JobId, Label, Tone};
use porthole_tool::{
    Category, Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError, ToolKind,
};
use porthole_workspace::ProcessError;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{report, timeout, wait_for_job};
use crate::format::pluralize;

pub struct Jobs;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    action: Action,
    /// Default: the newest job
    id: Option<String>,
    /// Only the output after this position, which each result gives
    #[serde(default)]
    from: u64,
    /// For wait, in ms; default 120000
    timeout: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Output,
    Wait,
    Kill,
}

impl Tool for Jobs {
    type Args = Args;
    type Prepared = Args;

    const SPEC: Spec<'static> = Spec::new(
        "job",
        "Background jobs that bash started: list them, read one's output, wait \
         until it ends or has printed a URL (a new one, with from), or kill it.",
    )
    .always_loaded()
    .key("bash")
    .kind(ToolKind::Terminal)
    .category(Category::Execute)
    .claude_code_names(&["Bash"]);

    async fn prepare(&self, args: Args, _: &PrepareContext) -> Result<Plan<Args>> {
        let job =
            args.id.as_ref().map_or("the newest job".into(), |id| format!("job {}", number(id)));
        let action = args.action;
        let label = match action {
            Action::List => Label::new("Listing", "Listed", "jobs"),
            Action::Output => Label::new("Checking", "Checked", job),
            Action::Wait => Label::new("Waiting for", "Waited for", job),
            Action::Kill => Label::new("Stopping", "Stopped", job),
        };
        let plan = Plan::new(args, label).needs(Access::Jobs);
        Ok(match action {
            Action::List | Action::Output => plan.overlapping(),
            Action::Wait => plan.waiting(),
            Action::Kill => plan,
        })
    }

    async fn run(&self, args: Args, cx: &RunContext) -> Result<Output> {
        let chosen = || choose(args.id.as_deref(), cx);
        let job = match args.action {
            Action::List => return list(cx),
            Action::Output => chosen()?,
            Action::Wait => {
                let job = chosen()?;
                // A test run may print a URL too, and there has to be a way to wait for its end.
                let seen = job.url.filter(|_| args.from > 0);
                wait_for_job(&job.id, timeout(args.timeout), |job| job.url != seen, cx).await?
            }
            Action::Kill => {
                let id = chosen()?.id;
                cx.workspace().kill_job(&id).await?;
                return Ok(report::ended_job(&choose(Some(id.as_str()), cx)?));
            }
        };
        report::job(&job, args.from, cx).await
    }
}

fn list(cx: &RunContext) -> Result<Output> {
    let line = |job: &Job| {
        format!("{}\n  $ {}", report::status(job), porthole_text::clip(&job.command, 200))
    };
    let lines: Vec<String> = cx.workspace().jobs()?.borrow().iter().map(line).collect();
    let text = if lines.is_empty() { NO_JOBS.to_owned() } else { lines.join("\n") };
    Ok(Output::text(text).note(Tone::Plain, pluralize(lines.len(), "job")))
}

const NO_JOBS: &str = "There are no jobs. bash starts one with background: true.";

fn choose(id: Option<&str>, cx: &RunContext) -> Result<Job> {
    let jobs = cx.workspace().jobs()?.borrow().clone();
    match id.filter(|id| !id.trim().is_empty()).map(|id| JobId::new(number(id))) {
        Some(id) => {
            Ok(jobs.into_iter().find(|job| job.id == id).ok_or(ProcessError::NoSuchJob(id))?)
        }
        None => jobs.into_iter().next_back().ok_or_else(|| ToolError::invalid(NO_JOBS)),
    }
}

/// Takes "job 3", "job_3" and "#3" for "3".
fn number(id: &str) -> &str {
    id.find(|c: char| c.is_ascii_digit()).map_or(id, |start| &id[start..]).trim()
}
