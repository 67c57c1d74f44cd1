//! Starts the project's app for another agent, whose own shell would end it with the turn.

use porthole_protocol::{Access, Label, View};
use porthole_services::{App, Service, Services};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{service, timeout};

pub struct StartApp(pub Services);

#[derive(Deserialize, JsonSchema)]
pub struct Args {}

impl Tool for StartApp {
    type Args = Args;
    type Prepared = (App, Service);

    const SPEC: Spec<'static> = Spec::new(
        "app",
        "Start the project's dev server and its other services, or get their URLs if they run. \
         Use this rather than your shell: they keep running, with their .env files.",
    )
    .key("bash");

    async fn prepare(&self, _: Args, _: &PrepareContext) -> Result<Plan<(App, Service)>> {
        let app = self.0.app().await;
        let service = app.front().or(app.services.first()).cloned().ok_or_else(|| {
            ToolError::invalid(
                "Porthole found no dev server in this project. Start it with your shell, or ask \
                 the user to set \"dev\" in porthole.json.",
            )
        })?;
        let label = Label::new("Starting", "Started", service.line());
        let preview = View::Terminal { command: service.line(), job: None };
        Ok(Plan::new((app, service), label).needs(Access::Jobs).preview(preview))
    }

    async fn run(&self, (app, wanted): (App, Service), cx: &RunContext) -> Result<Output> {
        service::start(&self.0, &app, &wanted, timeout(None), cx).await
    }
}
