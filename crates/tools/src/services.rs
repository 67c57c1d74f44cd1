//! How tool calls start an app's services, and report their errors.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use porthole_protocol::Access;
use porthole_services::{App, Freshness, Report, Service, Services, Wanted, loopback_port};
use porthole_tool::{
    Calls, HookOutput, Output, Phase, Plan, PrepareContext, Result, RunContext, Spec, Tool,
    ToolError, ToolEvent, ToolHook,
};

/// A first start includes the install.
const MAX_START_WAIT: Duration = Duration::from_secs(15 * 60);

/// A tool that opens pages, with the services behind them started and fresh.
pub struct WithServices<T: Tool> {
    pub tool: T,
    pub services: Services,
    /// Whether a call needs the server of its origin to run.
    pub needs_server: fn(&T::Prepared) -> bool,
}

impl<T: Tool> Tool for WithServices<T> {
    type Args = T::Args;
    /// What the inner tool prepared, and the loopback ports that the call goes to.
    type Prepared = (T::Prepared, Vec<u16>);

    const SPEC: Spec<'static> = T::SPEC;

    fn spec(&self) -> Spec<'_> {
        self.tool.spec()
    }

    fn parameters(&self) -> serde_json::Value {
        self.tool.parameters()
    }

    async fn prepare(&self, args: T::Args, cx: &PrepareContext) -> Result<Plan<Self::Prepared>> {
        let plan = self.tool.prepare(args, cx).await?;
        let ports = plan.accesses.iter().filter_map(|access| match access {
            Access::Origin { origin } if (self.needs_server)(&plan.prepared) => {
                loopback_port(origin)
            }
            _ => None,
        });
        let ports = ports.collect();
        Ok(plan.map(|prepared| (prepared, ports)))
    }

    async fn run(&self, (prepared, ports): Self::Prepared, cx: &RunContext) -> Result<Output> {
        let notes = serve(&self.services, &ports, cx).await?;
        let outcome = self.tool.run(prepared, cx).await;
        self.services.accept_changes().await;
        with_notes(outcome, &notes)
    }
}

/// Starts the service that owns one of `ports`, and restarts services that run old code. Returns
/// notes for the model. The call continues even if a start fails.
pub(crate) async fn serve(
    services: &Services,
    ports: &[u16],
    cx: &RunContext,
) -> Result<Vec<String>> {
    let app = if ports.is_empty() { App::default() } else { services.app().await };
    let Some(wanted) = ports.iter().find_map(|port| services.at_port(&app, *port)) else {
        let refreshing = cx.cancelled().run_until_cancelled(services.refresh());
        return Ok(refreshing.await.ok_or(ToolError::Cancelled)?.lines());
    };
    match start(services, &app, wanted, MAX_START_WAIT, cx).await {
        Ok(report) => {
            let has_moved =
                |url: &String| loopback_port(url).is_some_and(|it| !ports.contains(&it));
            let moved = services.url(wanted).filter(has_moved);
            let moved =
                moved.map(|url| format!("The service {} is at {url} instead.", wanted.name));
            Ok(report.lines().into_iter().chain(moved).collect())
        }
        Err(ToolError::Refused(why)) => {
            Ok(vec![format!("The service {} was not started. {why}", wanted.name)])
        }
        Err(error) => Err(error),
    }
}

/// Starts a service. After `wait_limit`, not counting the time spent asking the user, the start
/// continues in the background.
pub(crate) async fn start(
    services: &Services,
    app: &App,
    wanted: &Service,
    wait_limit: Duration,
    cx: &RunContext,
) -> Result<Report> {
    let is_up = services.url(wanted).is_some();
    if let Some(denial) = cx.ports().permissions.denial_of(&wanted.line()).await {
        return if is_up { Ok(Report::default()) } else { Err(ToolError::Refused(denial)) };
    }
    let answer = confirm(services, app, Some(wanted), cx).await;
    if answer.is_ok() && !is_up {
        cx.ports().progress.output("Starting the project's services.\n");
    }
    // After a refusal, commands that the user set or confirmed earlier still start.
    let starting = services.start(app, Wanted::Service(wanted), Freshness::IfChanged);
    let waiting = cx.cancelled().run_until_cancelled(tokio::time::timeout(wait_limit, starting));
    let report = waiting.await.ok_or(ToolError::Cancelled)?.unwrap_or_default();
    match answer {
        Err(refusal) if report.is_unconfirmed(wanted) => Err(refusal),
        _ => Ok(report),
    }
}

/// Asks the one question that confirms all of the app's commands, unless none needs it.
pub(crate) async fn confirm(
    services: &Services,
    app: &App,
    wanted: Option<&Service>,
    cx: &RunContext,
) -> Result<()> {
    let ask = |ask| async { cx.ports().prompter.ask(ask).await.map(drop) };
    services.ask(app, wanted, ask).await.map_err(ToolError::failed)?
}

pub(crate) fn with_notes(outcome: Result<Output>, notes: &[String]) -> Result<Output> {
    let added = |text: String| format!("{}\n\n{}", text.trim_end(), notes.join("\n\n"));
    match outcome {
        _ if notes.is_empty() => outcome,
        Ok(output) => Ok(Output { text: added(output.text), ..output }),
        Err(ToolError::Refused(_) | ToolError::Cancelled) => outcome,
        Err(error) => Err(ToolError::invalid(added(error.to_string()))),
    }
}

/// Adds what the servers have logged to the result of a call that may have caused it.
pub struct ServerErrors(pub Services);

#[async_trait]
impl ToolHook for ServerErrors {
    async fn on_event(
        &self,
        event: &ToolEvent<'_>,
        _: &PrepareContext,
        _: &Arc<dyn Calls>,
    ) -> Option<HookOutput> {
        if event.phase == Phase::Started {
            return None;
        }
        if event.phase == Phase::Completed {
            self.0.note_edits(event.written);
        }
        if !event.tool.exercises_app {
            return None;
        }
        let errors = self.0.new_errors().await;
        (!errors.is_empty()).then(|| HookOutput::text(errors.join("\n\n")))
    }
}
