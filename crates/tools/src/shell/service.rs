//! A command that is one of the app's services, or a step of its setup.

use std::time::Duration;

use porthole_protocol::{Job, Note, ServiceState, Tone};
use porthole_services::{App, Service, Services, Step};
use porthole_tool::{Output, Result, RunContext, ToolError};

use super::report;
use crate::services::{self, with_notes};

pub(super) async fn start(
    services: &Services,
    app: &App,
    service: &Service,
    wait_limit: Duration,
    cx: &RunContext,
) -> Result<Output> {
    let report = services::start(services, app, service, wait_limit, cx).await?;
    let status = services.status(service);
    let jobs = cx.workspace().jobs()?.borrow().clone();
    let job = jobs.into_iter().find(|job| Some(&job.id) == status.job.as_ref());
    let output = match (status.state, job) {
        (ServiceState::Running { url }, Some(job)) => {
            report::job(&Job { url, ..job }, 0, cx).await?
        }
        (ServiceState::Stopped, Some(job)) if report.errors.is_empty() => {
            report::job(&job, 0, cx).await?
        }
        (state, _) => {
            let failed = report.errors.contains_key(&service.name);
            let note = failed.then(|| Note::new(Tone::Bad, "did not start"));
            let text = describe(service, &state).unwrap_or_else(|| "It did not start.".to_owned());
            Output { failed, note, ..Output::text(text) }
        }
    };
    let others = app.services.iter().filter(|other| other.name != service.name);
    let others = others.filter_map(|other| describe(other, &services.status(other).state));
    with_notes(Ok(output), &others.chain(report.lines()).collect::<Vec<_>>())
}

pub(super) async fn set_up(
    services: &Services,
    app: &App,
    step: &Step,
    cx: &RunContext,
) -> Result<Output> {
    if let Some(denial) = cx.ports().permissions.denial_of(&step.line()).await {
        return Err(ToolError::Refused(denial));
    }
    services::confirm(services, app, None, cx).await?;
    let output = |text: &str| cx.ports().progress.output(text);
    let running = services.run_step(app, step, cx.cancelled(), &output);
    let (run, later_failures) = running.await.map_err(ToolError::failed)?;
    let text = format!("{}\n\nIt ended: {}.", run.output.trim_end(), run.ending);
    let note = (!run.passed).then(|| Note::new(Tone::Bad, run.ending));
    let output = Output { failed: !run.passed, note, ..Output::text(text.trim_start()) };
    with_notes(Ok(output), &later_failures.iter().map(ToString::to_string).collect::<Vec<_>>())
}

/// Returns `None` for a failure, which the start's report describes.
fn describe(service: &Service, state: &ServiceState) -> Option<String> {
    let state = match state {
        ServiceState::Running { url: Some(url) } => format!("is running at {url}"),
        ServiceState::Running { url: None } => "is running.".to_owned(),
        ServiceState::External { url } => {
            format!("was not started, since a server that stands in for it is running at {url}")
        }
        ServiceState::SettingUp | ServiceState::Starting => {
            "is still starting. Run the same command to wait for it.".to_owned()
        }
        ServiceState::Stopped | ServiceState::Failed { .. } => return None,
    };
    Some(format!("The service {} {state}", service.name))
}
