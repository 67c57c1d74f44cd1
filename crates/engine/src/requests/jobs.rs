use std::sync::Arc;

use porthole_protocol::request::{GetJobOutput, KillJob, StartDevServer};
use porthole_protocol::{BrowserCommand, ErrorCode, Job, JobId, JobOutput, JobState};
use porthole_workspace::Workspace;
use tokio::sync::watch;

use super::bad_request;
use crate::project::LoadedProject;
use crate::{Engine, Handle, Result, failure};

impl Handle for StartDevServer {
    async fn handle(self, engine: &Engine) -> Result<Job> {
        let project = engine.load_project(&self.project).await?;
        project.workspace.machine().await?;
        let line = project.dev_command().await.ok_or_else(|| {
            bad_request("No dev command was found. Set \"dev\" in the project's porthole.json")
        })?;
        engine.store.accept_dev_command(&project.root, &line).await?;
        let jobs = project.workspace.jobs();
        let serves = |job: &&Job| job.command == line && job.state == JobState::Running;
        let running = jobs.borrow().iter().find(serves).cloned();
        let job = match running {
            Some(job) => job,
            None => engine.start_dev_command(&project, &line).await?,
        };
        tokio::spawn(engine.clone().open_when_served(project.workspace, job.id.clone()));
        Ok(job)
    }
}

impl Handle for GetJobOutput {
    async fn handle(self, engine: &Engine) -> Result<JobOutput> {
        let workspace = engine.workspace(&self.project).await?;
        workspace.job_output(&self.job, self.from).await.map_err(failure(ErrorCode::NotFound))
    }
}

impl Handle for KillJob {
    async fn handle(self, engine: &Engine) -> Result<()> {
        let workspace = engine.workspace(&self.project).await?;
        workspace.kill_job(&self.job).await.map_err(failure(ErrorCode::NotFound))
    }
}

impl Engine {
    async fn start_dev_command(&self, project: &LoadedProject, line: &str) -> Result<Job> {
        let command = self.accepted_command(project, line).await?;
        project.workspace.start_job(command).await.map_err(failure(ErrorCode::Files))
    }

    async fn open_when_served(self, workspace: Arc<dyn Workspace>, id: JobId) {
        let Some(url) = served_url(workspace.jobs(), &id).await else {
            return;
        };
        self.browser.show(None);
        // The panel shows why, where the browser does not start.
        let _ = self.browser.command(BrowserCommand::Open { url }, Some(&workspace)).await;
    }
}

/// Waits for the job to print its URL. Gives none when the job ends first.
async fn served_url(mut jobs: watch::Receiver<Vec<Job>>, id: &JobId) -> Option<String> {
    loop {
        let job = jobs.borrow_and_update().iter().find(|job| job.id == *id).cloned()?;
        if job.url.is_some() || job.state != JobState::Running {
            return job.url;
        }
        jobs.changed().await.ok()?;
    }
}
