use std::path::Path;
use std::sync::Arc;

use porthole_project::{browser_for, guarded_browser_for};
use porthole_protocol::request::{
    CommandBrowser, GetJobOutput, KillJob, RestartService, StartDevServer,
};
use porthole_protocol::{
    BrowserCommand, ErrorCode, Failure, Handle, JobOutput, SessionId, failure,
};
use porthole_services::{Freshness, ServiceError, Services, Wanted, loopback_port};
use porthole_workspace::Workspace;

use crate::{App, Result};

impl Handle<App> for StartDevServer {
    async fn handle(self, app: &App) -> Result<()> {
        let project = app.worktrees.project_for(&self.project, self.session.as_ref()).await?;
        project.workspace.machine().await?;
        let services = project.services();
        let detected = services.app().await;
        let front = detected.front().ok_or(ServiceError::NoServices)?;
        services.confirm(&detected).await?;
        let mut report = services.start(&detected, Wanted::All, Freshness::IfChanged).await;
        if let Some(url) = services.url(front) {
            guarded_browser_for(&project).await?.show_in_panel();
            let open = BrowserCommand::Open { url };
            // The panel shows why, where the browser does not start.
            let _ = app.projects.browser.command(open, Some(&project.workspace)).await;
        }
        report.errors.retain(|_, error| !matches!(error, ServiceError::Stopped(_)));
        if report.errors.is_empty() {
            return Ok(());
        }
        Err(Failure::new(ErrorCode::Config, report.lines().join("\n\n")))
    }
}

impl Handle<App> for RestartService {
    async fn handle(self, app: &App) -> Result<()> {
        let project = app.worktrees.project_for(&self.project, self.session.as_ref()).await?;
        project.workspace.machine().await?;
        let services = project.services();
        let detected = services.app().await;
        services.confirm(&detected).await?;
        match services.restart(&detected, &self.name).await {
            Ok(()) | Err(ServiceError::Stopped(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

impl Handle<App> for CommandBrowser {
    async fn handle(self, app: &App) -> Result<()> {
        if let (Some(path), Some(session)) = (&self.project, &self.session) {
            browser_for(&app.worktrees.project_for(path, Some(session)).await?)?.show_in_panel();
        }
        let page = app.projects.browser.page_loaded_by(&self.command);
        let mut workspace = None;
        if let Some(path) = &self.project {
            workspace = app.projects.workspace(path).await.ok();
            if let Some(page) = page
                && let Ok(project) = app.projects.load(path).await
            {
                // The person can still browse while the project's machine is out of reach.
                if let Err(failure) = guarded_browser_for(&project).await {
                    tracing::warn!("the browser keeps the rules that it had: {failure}");
                }
                if let Some(port) = loopback_port(&page) {
                    serve(&project.services(), port).await;
                }
            }
        }
        Ok(app.projects.browser.command(self.command, workspace.as_ref()).await?)
    }
}

/// Starts the service of a page that the person opens, if it was confirmed. The panel shows one
/// that fails.
async fn serve(services: &Services, port: u16) {
    let detected = services.app().await;
    let wanted = services.at_port(&detected, port).map_or(Wanted::Running, Wanted::Service);
    services.start(&detected, wanted, Freshness::IfChanged).await;
}

impl Handle<App> for GetJobOutput {
    async fn handle(self, app: &App) -> Result<JobOutput> {
        let workspace = workspace_of(app, &self.project, self.session.as_ref()).await?;
        workspace.job_output(&self.job, self.from).await.map_err(failure(ErrorCode::NotFound))
    }
}

impl Handle<App> for KillJob {
    async fn handle(self, app: &App) -> Result<()> {
        let workspace = workspace_of(app, &self.project, self.session.as_ref()).await?;
        workspace.kill_job(&self.job).await.map_err(failure(ErrorCode::NotFound))
    }
}

async fn workspace_of(
    app: &App,
    project: &Path,
    session: Option<&SessionId>,
) -> Result<Arc<dyn Workspace>> {
    match session {
        Some(session) => app.worktrees.workspace_for(session).await,
        None => app.projects.workspace(project).await,
    }
}
