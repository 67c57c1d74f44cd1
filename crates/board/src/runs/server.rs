//! A card's own services, and the page that stands for it.

use std::sync::Arc;
use std::time::Duration;

use porthole_card::lifecycle::Activity;
use porthole_project::{LoadedProject, Served, forwarded, is_serving, serve};
use porthole_protocol::{Answer, Attachment, Card, CardId, ColumnRole, JobState};
use porthole_services::{Freshness, loopback_port};
use porthole_store::StoreError;
use porthole_worktrees::{InstallConsent, set_up};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::locks::server_lock_name;
use super::{CardRuns, refusal};
use crate::Result;

/// Whoever has just started a card is there to answer. A queue at night must not wait.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

const POLL: Duration = Duration::from_secs(2);

impl CardRuns {
    /// Gives the URL of the card's page, on a server that runs by then.
    pub async fn preview(&self, id: &CardId) -> Result<String> {
        let mut card = self.store.card(id).await?;
        if card.role == ColumnRole::Done || card.is_dropped() || card.run.session.is_none() {
            return Err(refusal(&card, "has no worktree of its own to show now"));
        }
        let project = if card.run.status.is_busy() {
            let git = self.branch_of(&card).await?;
            let worktree = git.as_ref().map(|git| git.worktree.as_ref());
            self.worktrees.open(&card.project, worktree, Some(&card)).await?
        } else {
            let _lock = self.lock_card(id).await?;
            let checkout = self.ensure_checkout(&mut card).await?;
            let project = &checkout.project;
            if let Some(git) = &checkout.git
                && !is_serving(project)
            {
                let stop = &self.state.closing;
                set_up(git.worktree.as_ref(), project, InstallConsent::Given, stop).await?;
            }
            checkout.project
        };
        Ok(serve_card(&card, &project, Freshness::IfChanged).await?.url)
    }

    /// Asks before the work begins, since the page can be seen as it was only then. Without a yes
    /// the card goes on, and its agent asks if it needs the app.
    pub(crate) async fn confirm_services(
        &self,
        card: &Card,
        project: &LoadedProject,
        stop: &CancellationToken,
    ) -> Result<()> {
        let services = project.services();
        let app = services.app().await;
        let Some(front) = app.front() else { return Ok(()) };
        let ask = |ask| async move {
            let _ =
                self.show_activity(&card.id, Activity::SettingUp, "Waiting for your answer").await;
            match stop.run_until_cancelled(timeout(ANSWER_TIMEOUT, project.ask(ask))).await {
                Some(Ok(Some(Answer::Allow | Answer::Always))) => Ok(()),
                _ => Err(()),
            }
        };
        Ok(services.ask(&app, Some(front), ask).await.map(drop)?)
    }

    /// Keeps the card's URL true for as long as its workspace is open.
    pub(crate) fn follow_url(&self, card: &Card, project: &LoadedProject) {
        let (mut jobs, supervisor) = (project.workspace.jobs(), project.services().supervisor());
        let followed = self.state.followed_jobs.lock().insert(card.id.clone(), jobs.clone());
        if followed.is_some_and(|followed| followed.same_channel(&jobs)) {
            return;
        }
        let (store, state, id) = (self.store.clone(), Arc::clone(&self.state), card.id.clone());
        // Weak, since the workspace's jobs end when it is dropped.
        let workspace = Arc::downgrade(&project.workspace);
        self.state.tasks.spawn(async move {
            let note = async |url: Option<String>| {
                let port = url.as_deref().and_then(loopback_port);
                let url = match url.zip(workspace.upgrade()) {
                    Some((url, workspace)) => forwarded(workspace.as_ref(), &url, false).await.ok(),
                    None => None,
                };
                let _ = store.update_card(&id, |it| (it.run.url, it.run.port) = (url, port)).await;
            };
            // Another Porthole may merge or discard the card, and cannot end the jobs of this one.
            let is_over = async || loop {
                tokio::time::sleep(POLL).await;
                match store.card(&id).await {
                    Ok(it) if it.role == ColumnRole::Done || it.run.worktree.is_none() => return,
                    Err(StoreError::Deleted(_)) => return,
                    _ => {}
                }
            };
            let mut is_open = true;
            // The lock dies with this process, and so tells others that the address is dead.
            let mut serving = None;
            while is_open {
                let changed = supervisor.changed();
                let url = supervisor.front_url(&jobs.borrow_and_update());
                let has_jobs = jobs.borrow().iter().any(|job| job.state == JobState::Running);
                let lock = || store.try_lock(&server_lock_name(&id)).ok().flatten();
                serving = url.as_ref().and_then(|_| serving.take().or_else(lock));
                note(url).await;
                is_open = tokio::select! {
                    () = changed => true,
                    change = jobs.changed() => change.is_ok(),
                    () = state.closing.cancelled() => false,
                    () = is_over(), if has_jobs => {
                        supervisor.stop();
                        if let Some(workspace) = workspace.upgrade() {
                            workspace.kill_all().await;
                        }
                        true
                    }
                };
            }
            note(None).await;
            // By channel, not by card: the card may have another workspace by now.
            state.followed_jobs.lock().retain(|_, followed| !followed.same_channel(&jobs));
        });
    }
}

/// The page of the card's first pick, or else the front page.
pub(crate) async fn serve_card(
    card: &Card,
    project: &LoadedProject,
    freshness: Freshness,
) -> Result<Served> {
    let picked = card.attachments.iter().find_map(|attachment| match attachment {
        Attachment::Pick { pick } => Url::parse(&pick.url).ok().filter(Url::has_host),
        _ => None,
    });
    serve(project, picked.as_ref(), freshness).await
}
