//! A card's own services, and the page that stands for it.

use std::sync::Arc;
use std::time::Duration;

use porthole_protocol::{
    Answer, Attachment, Card, CardId, CardStatus, ColumnRole, ErrorCode, Failure, Job, JobState,
};
use porthole_services::{Freshness, ServiceError, Wanted, loopback_port};
use porthole_workspace::Workspace;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

use crate::setup::Consent;
use crate::{Automation, Result, Site, refusal};

/// Whoever has just started a card is there to answer. A queue at night must not wait.
const TO_ANSWER: Duration = Duration::from_secs(120);

const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// A page on the servers of the folder that is being checked.
pub(crate) struct Served {
    pub url: String,
    /// What went wrong with the app's other services.
    pub troubles: Vec<String>,
}

impl Automation {
    /// Gives the URL of the card's page, on a server that runs by then.
    pub async fn preview(&self, id: &CardId) -> Result<String> {
        let mut card = self.store.card(id).await?;
        if card.role == ColumnRole::Done || card.run.session.is_none() {
            return Err(refusal(&card, "has no worktree of its own to show now"));
        }
        let site = if card.run.status.is_busy() {
            let git = self.checkout(&card).await?;
            let worktree = git.as_ref().map(|git| git.worktree.as_ref());
            self.host.open(&card.project, worktree, Some(&card)).await?
        } else {
            let _claim = self.claim(id).await?;
            let place = self.settle_in(&mut card).await?;
            let site = place.site.as_ref();
            if let Some(git) = &place.git
                && !is_serving(site)
            {
                let stop = &self.state.closing;
                self.set_up(&card.project, git.worktree.as_ref(), site, Consent::Given, stop)
                    .await?;
            }
            place.site
        };
        Ok(serve_card(&card, site.as_ref(), Freshness::IfChanged).await?.url)
    }

    /// Asks before the work begins, since the page can be seen as it was only then. Without a yes
    /// the card goes on, and its agent asks if it needs the app.
    pub(crate) async fn confirm_services(
        &self,
        card: &Card,
        site: &dyn Site,
        stop: &CancellationToken,
    ) -> Result<()> {
        let services = site.services();
        let app = services.app().await;
        let Some(front) = app.front() else { return Ok(()) };
        let ask = |ask| async move {
            let _ = self.announce(card, CardStatus::SettingUp, "Waiting for your answer").await;
            match stop.run_until_cancelled(timeout(TO_ANSWER, site.ask(ask))).await {
                Some(Ok(Some(Answer::Allow | Answer::Always))) => Ok(()),
                _ => Err(()),
            }
        };
        Ok(services.ask(&app, Some(front), ask).await.map(drop)?)
    }

    /// Keeps the card's URL true for as long as its workspace is open.
    pub(crate) fn follow_url(&self, card: &Card, site: &dyn Site) {
        let (mut jobs, supervisor) = (site.workspace().jobs(), site.services().supervisor());
        let followed = self.state.followed_jobs.lock().insert(card.id.clone(), jobs.clone());
        if followed.is_some_and(|followed| followed.same_channel(&jobs)) {
            return;
        }
        let (store, state, id) = (self.store.clone(), Arc::clone(&self.state), card.id.clone());
        // Weak, since the workspace's jobs end when it is dropped.
        let workspace = Arc::downgrade(site.workspace());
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
                tokio::time::sleep(LOOK_AGAIN).await;
                let card = store.card(&id).await;
                if card.is_ok_and(|it| it.role == ColumnRole::Done || it.run.worktree.is_none()) {
                    return;
                }
            };
            let mut is_open = true;
            while is_open {
                let changed = supervisor.changed();
                let url = supervisor.front_url(&jobs.borrow_and_update());
                let has_jobs = jobs.borrow().iter().any(|job| job.state == JobState::Running);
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

/// The address at which other programs reach a page on a workspace's loopback. With `keep_port` it
/// is the same one, where that is free.
pub async fn forwarded(workspace: &dyn Workspace, page: &str, keep_port: bool) -> Result<String> {
    let (Ok(mut url), Some(port)) = (Url::parse(page), loopback_port(page)) else {
        return Ok(page.to_owned());
    };
    let port = workspace.forward(port, keep_port).await;
    // It fails only for a URL with no host.
    let _ = url.set_port(Some(port.map_err(|error| Failure::new(ErrorCode::Files, error))?));
    Ok(url.into())
}

/// The page of the card's first pick, or else the front page.
pub(crate) async fn serve_card(
    card: &Card,
    site: &dyn Site,
    freshness: Freshness,
) -> Result<Served> {
    let picked = card.attachments.iter().find_map(|attachment| match attachment {
        Attachment::Pick { pick } => Url::parse(&pick.url).ok().filter(Url::has_host),
        _ => None,
    });
    serve(site, picked.as_ref(), freshness).await
}

/// Starts the site's services. A page stays with the service that has its port, and any other
/// moves to the one with the front page. An app with none has what the agent started by itself.
pub(crate) async fn serve(
    site: &dyn Site,
    page: Option<&Url>,
    freshness: Freshness,
) -> Result<Served> {
    let services = site.services();
    let app = services.app().await;
    let port = page.and_then(|page| loopback_port(page.as_str()));
    let service = port.and_then(|port| services.at_port(&app, port)).or(app.front());
    let mut report = services.start(&app, Wanted::All, freshness).await;
    let error = service.and_then(|service| report.errors.shift_remove(&service.name));
    let server = match (service.and_then(|service| services.url(service)), error) {
        (Some(url), _) => url,
        (None, error @ (None | Some(ServiceError::Unconfirmed(_)))) => {
            let own = agents_server(&site.workspace().jobs().borrow(), port);
            own.ok_or(error.unwrap_or(ServiceError::NoServices))?
        }
        (None, Some(error)) => return Err(error.into()),
    };
    let url = match (page, Url::parse(&server)) {
        // Its host stays too, since CORS and cookies tell localhost from 127.0.0.1.
        (Some(page), _) if port == loopback_port(&server) => page.to_string(),
        (Some(page), Ok(server)) => {
            format!("{}{}", &server[..Position::BeforePath], &page[Position::BeforePath..])
        }
        _ => server,
    };
    report.errors.retain(|_, error| !matches!(error, ServiceError::Unconfirmed(_)));
    Ok(Served { url, troubles: report.errors.values().map(ToString::to_string).collect() })
}

pub(crate) fn is_serving(site: &dyn Site) -> bool {
    site.services().supervisor().front_url(&site.workspace().jobs().borrow()).is_some()
}

/// The job that printed an address with this port, or else the newest that printed any.
fn agents_server(jobs: &[Job], port: Option<u16>) -> Option<String> {
    let running = jobs.iter().filter(|job| job.state == JobState::Running);
    running.filter_map(|job| job.url.clone()).max_by_key(|url| loopback_port(url) == port)
}
