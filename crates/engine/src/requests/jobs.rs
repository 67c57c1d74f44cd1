use std::path::Path;
use std::sync::Arc;

use porthole_protocol::request::{
    CommandBrowser, GetJobOutput, KillJob, RestartService, StartDevServer,
};
use porthole_protocol::{BrowserCommand, ErrorCode, Failure, JobOutput, SessionId};
use porthole_services::{Freshness, ServiceError, Services, Wanted, loopback_port};
use porthole_workspace::Workspace;

use crate::{Engine, Handle, Result, failure};

impl Handle for StartDevServer {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let project = engine.project_for(&self.project, self.session.as_ref()).await?;
        project.workspace.machine().await?;
        let services = engine.services(&project);
        let app = services.app().await;
        let front = app.front().ok_or(ServiceError::NoServices)?;
        services.confirm(&app).await?;
        let mut report = services.start(&app, Wanted::All, Freshness::IfChanged).await;
        if let Some(url) = services.url(front) {
            engine.guarded_browser_for(&project).await?.show_in_panel();
            let open = BrowserCommand::Open { url };
            // The panel shows why, where the browser does not start.
            let _ = engine.browser.command(open, Some(&project.workspace)).await;
        }
        report.errors.retain(|_, error| !matches!(error, ServiceError::Stopped(_)));
        if report.errors.is_empty() {
            return Ok(());
        }
        Err(Failure::new(ErrorCode::Config, report.lines().join("\n\n")))
    }
}

impl Handle for RestartService {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let project = engine.project_for(&self.project, self.session.as_ref()).await?;
        project.workspace.machine().await?;
        let services = engine.services(&project);
        let app = services.app().await;
        services.confirm(&app).await?;
        match services.restart(&app, &self.name).await {
            Ok(()) | Err(ServiceError::Stopped(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

impl Handle for CommandBrowser {
    async fn handle(self, engine: &Engine) -> Result<()> {
        if let (Some(path), Some(session)) = (&self.project, &self.session) {
            engine.browser_for(&engine.project_for(path, Some(session)).await?)?.show_in_panel();
        }
        let page = engine.browser.page_loaded_by(&self.command);
        let mut workspace = None;
        if let Some(path) = &self.project {
            workspace = engine.workspace(path).await.ok();
            if let Some(page) = page
                && let Ok(project) = engine.load_project(path).await
            {
                // The person can still browse while the project's machine is out of reach.
                if let Err(failure) = engine.guarded_browser_for(&project).await {
                    tracing::warn!("the browser keeps the rules that it had: {failure}");
                }
                if let Some(port) = loopback_port(&page) {
                    serve(&engine.services(&project), port).await;
                }
            }
        }
        Ok(engine.browser.command(self.command, workspace.as_ref()).await?)
    }
}

/// Starts the service of a page that the person opens, if it was confirmed. The panel shows one
/// that fails.
async fn serve(services: &Services, port: u16) {
    let app = services.app().await;
    let wanted = services.at_port(&app, port).map_or(Wanted::Running, Wanted::Service);
    services.start(&app, wanted, Freshness::IfChanged).await;
}

impl Handle for GetJobOutput {
    async fn handle(self, engine: &Engine) -> Result<JobOutput> {
        let workspace = workspace_of(engine, &self.project, self.session.as_ref()).await?;
        workspace.job_output(&self.job, self.from).await.map_err(failure(ErrorCode::NotFound))
    }
}

impl Handle for KillJob {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let workspace = workspace_of(engine, &self.project, self.session.as_ref()).await?;
        workspace.kill_job(&self.job).await.map_err(failure(ErrorCode::NotFound))
    }
}

async fn workspace_of(
    engine: &Engine,
    project: &Path,
    session: Option<&SessionId>,
) -> Result<Arc<dyn Workspace>> {
    match session {
        Some(session) => engine.workspace_for(session).await,
        None => engine.workspace(project).await,
    }
}
