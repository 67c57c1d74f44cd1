//! Subscriptions to a project's chats, jobs and connections.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_stream::stream;
use futures::StreamExt;
use porthole_project::{Projects, project_root};
use porthole_protocol::request::ListSessions;
use porthole_protocol::{Handle, SessionId, Update};
use porthole_session::{REFRESH, Sessions, Updates, poll_on_task, without_repeats};
use porthole_workspace::Workspace;
use porthole_worktrees::Worktrees;

use crate::{App, Result};

/// A connection to another machine tells nobody of its state.
const LINK_POLL: Duration = Duration::from_secs(2);

pub fn follow_project(app: &App, path: &Path) -> Result<Updates> {
    let root = project_root(path)?;
    let workspace = async |projects: Arc<Projects>, root: PathBuf| projects.workspace(&root).await;
    let (projects, of_jobs) = (app.projects.clone(), root.clone());
    let jobs = follow_jobs(app, move || workspace(projects.clone(), of_jobs.clone()));
    let links = follow_links(app, root.clone());

    let read = async |sessions: Sessions, project| {
        Ok(Update::Sessions { sessions: ListSessions { project }.handle(&sessions).await? })
    };
    let sessions = app.sessions.clone();
    let sessions = app.sessions.on_change(REFRESH, move || read(sessions.clone(), root.clone()));
    Ok(futures::stream::select_all([sessions, jobs, links]).boxed())
}

pub fn follow_session_jobs(app: &App, session: SessionId) -> Updates {
    let workspace = async |worktrees: Worktrees, session| worktrees.workspace_for(&session).await;
    let worktrees = app.worktrees.clone();
    follow_jobs(app, move || workspace(worktrees.clone(), session.clone()))
}

/// The config is read only where a connection was made, or a workspace is on another machine.
fn follow_links(app: &App, root: PathBuf) -> Updates {
    let read = async |projects: Arc<Projects>, root: PathBuf| {
        let is_all_local =
            projects.remotes.all().is_empty() && projects.workspaces.remote_roots().is_empty();
        let project = if is_all_local { None } else { projects.load(&root).await.ok() };
        Ok(Update::Links {
            links: project.map(|it| projects.remotes.links(&it)).unwrap_or_default(),
        })
    };
    let projects = app.projects.clone();
    app.sessions.on_change(LINK_POLL, move || read(projects.clone(), root.clone()))
}

fn follow_jobs<Finding>(app: &App, find: impl Fn() -> Finding + Send + 'static) -> Updates
where
    Finding: Future<Output = Result<Arc<dyn Workspace>>> + Send,
{
    let workspaces = Arc::clone(&app.projects.workspaces);
    without_repeats(poll_on_task(Box::pin(stream! {
        // A workspace is replaced when its settings change, and its jobs' channel ends with it.
        loop {
            let finding = find();
            let Ok(workspace) = finding.await else { break };
            let (mut jobs, supervisor) = (workspace.jobs(), workspaces.supervisor_of(&workspace));
            drop(workspace);
            loop {
                let changed = supervisor.changed();
                let current = jobs.borrow_and_update().clone();
                yield Update::Jobs { services: supervisor.statuses(&current), jobs: current };
                tokio::select! {
                    () = changed => {}
                    change = jobs.changed() => if change.is_err() { break },
                }
            }
        }
    })))
}
