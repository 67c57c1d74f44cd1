//! The handle through which a workspace's services are used.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use indexmap::IndexMap;
use porthole_config::Config;
use porthole_protocol::{Ask, Failure, GateRun, JobState, Remembered, ServiceState, ServiceStatus};
use porthole_workspace::{Command, Workspace};
use tokio_util::sync::CancellationToken;

use crate::context::ServiceContext;
use crate::launch::Launch;
use crate::localhost::Owner;
use crate::packages::NewWorktree;
use crate::setup::SetupRunner;
use crate::supervisor::{Phase, Slot};
use crate::{
    App, Report, Result, Service, ServiceError, Step, Supervisor, detect, localhost, question,
};

/// A connection that finds a start under way may come from that very start, as when a server looks
/// whether its port is free. Waiting for long would hold both up.
const WAIT_FOR_ANOTHER_START: Duration = Duration::from_secs(10);

/// A client tries each of localhost's addresses, and a page tries again. Not each is a new start.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

/// How often an open question checks whether it was answered in another chat or card.
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Judges the commands of services by the rules, and by what the user has approved.
#[async_trait]
pub trait CommandAuthorizer: Send + Sync {
    /// Fails where a rule denies the line.
    async fn permission(&self, line: &str) -> std::result::Result<Permission, Failure>;

    /// Saves the user's approval for the project.
    async fn remember(&self, answers: &[Remembered]) -> std::result::Result<(), Failure>;
}

pub enum Permission {
    /// The user set or confirmed the command.
    Confirmed(Command),
    /// The rules allow the command as they would any other, so perhaps without the secrets.
    ByRules(Command),
    /// The user has to be asked. This is the command that an approval would run.
    Missing(Command),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// A service that does not reload by itself is restarted if its files changed.
    IfChanged,
    /// Every service that could hold old code is restarted, for a result that is kept as evidence.
    Certain,
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// No service is started, but the running ones are kept up to date.
    Running,
    /// One service. The others start with it, since a page needs its API.
    Service(&'a Service),
    All,
}

/// The services of one workspace. It is cheap to clone, and safe to use from many tasks at once.
#[derive(Clone)]
pub struct Services(ServiceContext);

impl Services {
    /// `workspace` is `primary`, where the project's chats work, or a worktree of it.
    pub fn new(
        workspace: Arc<dyn Workspace>,
        primary: Arc<dyn Workspace>,
        supervisor: Arc<Supervisor>,
        config: &Config,
        authorizer: Arc<dyn CommandAuthorizer>,
    ) -> Self {
        let detects_setup = match config.kanban.setup.as_deref().map(str::trim) {
            None => true,
            Some("") => false,
            Some(_) => Arc::ptr_eq(&workspace, &primary),
        };
        let declared = Arc::new(config.all_services());
        let has_own_database =
            config.kanban.database.is_some() || Arc::ptr_eq(&workspace, &primary);
        Self(ServiceContext {
            workspace,
            primary,
            supervisor,
            authorizer,
            declared,
            has_own_database,
            detects_setup,
        })
    }

    /// The app as the config and the workspace's files describe it now.
    pub async fn app(&self) -> App {
        let ServiceContext { workspace, primary, declared, .. } = &self.0;
        let mut app = detect::app(workspace.as_ref(), primary.as_ref(), declared).await;
        app.setup.retain(|_| self.0.detects_setup);
        *self.0.supervisor.ports.lock() =
            Some(app.services.iter().filter_map(|it| it.port).collect());
        app
    }

    /// The service that a port of the loopback means.
    pub fn at_port<'a>(&self, app: &'a App, port: u16) -> Option<&'a Service> {
        let listens_there = |service: &&Service| {
            let url = self.url(service);
            url.as_deref().and_then(localhost::loopback_port) == Some(port)
        };
        let usual = || app.services.iter().find(|service| service.port == Some(port));
        app.services.iter().find(listens_there).or_else(usual)
    }

    pub fn status(&self, service: &Service) -> ServiceStatus {
        self.0.supervisor.slot(service).status(&service.name, &self.0.jobs())
    }

    /// The URL at which the browser reaches the service, while it is up.
    pub fn url(&self, service: &Service) -> Option<String> {
        match self.status(service).state {
            ServiceState::Running { url } => url,
            ServiceState::External { url } => Some(url),
            _ => None,
        }
    }

    /// Whether a connection to this port would reach a program outside of the workspace's jobs.
    pub async fn is_served_by_user(&self, port: u16) -> bool {
        self.0.is_users_checkout() && localhost::listens_on(port).await
    }

    /// Whether the user's own copy of a service has this port, in a chat. A port that was only
    /// detected is not enough, since the agent can edit the files that it comes from.
    pub async fn is_users_copy(&self, port: u16) -> bool {
        if !self.0.is_users_checkout() {
            return false;
        }
        match self.app().await.services.iter().find(|service| service.port == Some(port)) {
            Some(service) if service.is_port_declared => true,
            Some(_) => localhost::owner(port, self.0.workspace.root()).await == Owner::ThisProject,
            None => false,
        }
    }

    /// Whether starting `wanted`, or else the setup, needs an approval that was not given yet.
    pub async fn needs_question(&self, app: &App, wanted: Option<&Service>) -> bool {
        let is_up = async |service: &Service| {
            self.0.supervisor.slot(service).running_job(&self.0.jobs()).is_some()
                || self.0.external(service).await.is_some()
        };
        if let Some(wanted) = wanted
            && is_up(wanted).await
        {
            // The service's page may still need the others, but a refusal of those is not asked
            // about again.
            let mut all_are_up = true;
            for service in &app.services {
                all_are_up &= is_up(service).await;
            }
            if all_are_up || self.0.supervisor.was_refused.load(Ordering::Relaxed) {
                return false;
            }
        }
        let stop = CancellationToken::new();
        let set_up = SetupRunner { context: &self.0, app, stop: &stop, output: &|_| {} };
        let steps = match wanted {
            Some(_) => set_up.missing().await,
            None => app.setup.iter().collect(),
        };
        let services = app.services.iter().filter(|_| wanted.is_some());
        let lines = steps.into_iter().map(|step| (step.line(), false));
        for (line, needs_secrets) in lines.chain(services.map(|it| (it.line(), true))) {
            match self.0.authorizer.permission(&line).await {
                Ok(Permission::Missing(_)) => return true,
                Ok(Permission::ByRules(command)) if needs_secrets && app.has_env_files => {
                    if command.limits.is_some_and(|limits| !limits.env_files) {
                        return true;
                    }
                }
                // A denial is reported when the command is to run.
                Ok(_) | Err(_) => {}
            }
        }
        false
    }

    /// Asks through `ask` if that is needed, and saves an approval. The inner error is the refusal.
    pub async fn ask<No, Answering>(
        &self,
        app: &App,
        wanted: Option<&Service>,
        ask: impl FnOnce(Ask) -> Answering,
    ) -> Result<std::result::Result<(), No>>
    where
        Answering: Future<Output = std::result::Result<(), No>>,
    {
        if !self.needs_question(app, wanted).await {
            return Ok(Ok(()));
        }
        let answered_elsewhere = async {
            while self.needs_question(app, wanted).await {
                tokio::time::sleep(RECHECK_INTERVAL).await;
            }
        };
        let approval = Box::new(question::about(app, self.0.workspace.sandbox().await.is_ok()));
        tokio::select! {
            biased;
            answer = ask(Ask::Approval { approval }) => match answer {
                Ok(()) => {}
                Err(no) => {
                    self.0.supervisor.was_refused.store(true, Ordering::Relaxed);
                    return Ok(Err(no));
                }
            },
            () = answered_elsewhere => return Ok(Ok(())),
        }
        self.confirm(app).await.map(Ok)
    }

    /// Saves the user's approval of all of the app's commands.
    pub async fn confirm(&self, app: &App) -> Result<()> {
        let mut answers = Vec::new();
        for answer in app.answers() {
            let permission = self.0.authorizer.permission(&answer.pattern).await;
            if !matches!(permission, Ok(Permission::Confirmed(_))) {
                answers.push(answer);
            }
        }
        Ok(self.0.authorizer.remember(&answers).await?)
    }

    /// Returns when each service is ready or has failed. The start continues if the caller is
    /// dropped.
    pub async fn start(&self, app: &App, wanted: Wanted<'_>, freshness: Freshness) -> Report {
        let launch = Arc::new(Launch::new(self.0.clone(), app.clone()));
        // A service that never listens must not delay every command that follows an edit.
        let is_left = |service| {
            matches!(wanted, Wanted::Running) && self.0.supervisor.slot(service).timed_out
        };
        let stale = app.services.iter().map(|service| {
            let (launch, is_left) = (&launch, is_left(service));
            async move { !is_left && launch.stop_if_stale(service, freshness).await }
        });
        let stale = join_all(stale).await;
        // While the wanted service is up, one that was stopped or has failed is left alone.
        let starts_all = match wanted {
            Wanted::Running => false,
            Wanted::Service(service) => self.url(service).is_none(),
            Wanted::All => true,
        };
        let is_due = |(service, is_stale): &(&Service, bool)| {
            let slot = self.0.supervisor.slot(service);
            let is_under_way = matches!(slot.phase, Phase::SettingUp | Phase::Starting);
            let is_new = matches!(slot.phase, Phase::Idle | Phase::External { .. });
            match wanted {
                _ if *is_stale || starts_all => true,
                Wanted::Service(wanted) => wanted.name == service.name || is_new || is_under_way,
                Wanted::Running | Wanted::All => false,
            }
        };
        let due = app.services.iter().zip(stale).filter(is_due).map(|(service, _)| service);
        let starts: Vec<_> = due.map(|service| (service, spawn_start(&launch, service))).collect();
        let mut errors = IndexMap::new();
        for (service, start) in starts {
            errors.extend(start.await.err().map(|error| (service.name.clone(), error)));
        }
        Report { errors, notes: launch.notes.lock().clone() }
    }

    /// Restarts the services that run old code. This costs nothing if none has been started.
    pub async fn refresh(&self) -> Report {
        let jobs = self.0.jobs();
        let may_be_stale = |slot: &Slot| match slot.running_job(&jobs) {
            Some(_) => !slot.service.reload.follows_edits(),
            None => jobs
                .iter()
                .any(|job| Some(&job.id) == slot.job.as_ref() && job.state != JobState::Killed),
        };
        if !self.0.supervisor.slots().iter().any(may_be_stale) {
            return Report::default();
        }
        self.start(&self.app().await, Wanted::Running, Freshness::IfChanged).await
    }

    /// Starts the service for a connection to a loopback port on which nothing listens.
    ///
    /// Returns `None` if no service has the port, or, in a chat, if the user's own server has it or
    /// the service is not confirmed. The user's server never answers for a worktree's. Otherwise
    /// the service listens by now, or the error says why not.
    pub async fn start_for_port(&self, port: u16) -> Option<Result<()>> {
        if !self.0.supervisor.may_have_port(port) {
            return None;
        }
        let app = self.app().await;
        let service = self.at_port(&app, port)?;
        // This holds even if the port is another project's, since its address is what was asked
        // for.
        if self.is_served_by_user(port).await {
            return None;
        }
        if let Phase::Failed { error, at } = self.0.supervisor.slot(service).phase
            && at.elapsed() < PAUSE_AFTER_FAILURE
        {
            return Some(Err(error));
        }
        let is_under_way = |slot: &Slot| matches!(slot.phase, Phase::SettingUp | Phase::Starting);
        let was_under_way = self.0.supervisor.slots().iter().any(is_under_way);
        let launch = Arc::new(Launch::new(self.0.clone(), app.clone()));
        let start = spawn_start(&launch, service);
        for other in app.services.iter().filter(|other| other.name != service.name) {
            if matches!(self.0.supervisor.slot(other).phase, Phase::Idle) {
                drop(spawn_start(&launch, other));
            }
        }
        let outcome = if was_under_way {
            let still_starting = |_| Err(ServiceError::StillStarting(service.name.clone()));
            tokio::time::timeout(WAIT_FOR_ANOTHER_START, start).await.unwrap_or_else(still_starting)
        } else {
            start.await
        };
        let is_unconfirmed = matches!(outcome, Err(ServiceError::Unconfirmed(_)));
        (!is_unconfirmed || self.0.is_worktree()).then_some(outcome)
    }

    pub async fn restart(&self, app: &App, name: &str) -> Result<()> {
        let service = app.service(name).ok_or_else(|| ServiceError::Unknown(name.to_owned()))?;
        let launch = Launch::new(self.0.clone(), app.clone());
        launch.stop_job(service).await;
        // Whoever waited for the old job has let go by then.
        drop(self.0.supervisor.slot(service).lock.lock_owned().await);
        spawn_start(&Arc::new(Launch::new(launch.context, launch.app)), service).await
    }

    /// Runs the whole setup of a new worktree, and gives the migrations that failed. With
    /// `is_agreed`, an install needs no other consent.
    pub async fn set_up(
        &self,
        app: &App,
        target: NewWorktree<'_>,
        is_agreed: bool,
        stop: &CancellationToken,
    ) -> Result<Vec<ServiceError>> {
        SetupRunner { context: &self.0, app, stop, output: &|_| {} }
            .run_all(target, is_agreed)
            .await
    }

    /// Runs one step. If it was missing, the rest of the setup follows, and its failures are
    /// returned.
    pub async fn run_step(
        &self,
        app: &App,
        step: &Step,
        stop: &CancellationToken,
        output: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<(GateRun, Vec<ServiceError>)> {
        SetupRunner { context: &self.0, app, stop, output }.run_one(step).await
    }

    /// Notes files that were edited. A fingerprint misses those that git ignores.
    pub fn note_edits(&self, files: &[PathBuf]) {
        for Slot { service, .. } in self.0.supervisor.slots() {
            let folder = self.0.workspace.root().join(&service.cwd);
            if files.iter().any(|file| file.starts_with(&folder)) {
                self.0.supervisor.update(&service, |slot| slot.files = None);
            }
        }
    }

    /// Takes what changed since [`Self::start`] as the servers' own doing, such as an upload.
    pub async fn accept_changes(&self) {
        let slots = self.0.supervisor.slots();
        let known: Vec<Service> = slots.iter().map(|slot| slot.service.clone()).collect();
        for slot in slots.iter().filter(|slot| !slot.service.reload.follows_edits()) {
            if slot.running_job(&self.0.jobs()).is_some() {
                let files = self.0.fingerprint(&slot.service, &known).await;
                self.0.supervisor.update(&slot.service, |slot| slot.files = slot.files.and(files));
            }
        }
    }

    pub fn supervisor(&self) -> Arc<Supervisor> {
        Arc::clone(&self.0.supervisor)
    }

    /// What the workspace's servers have logged since the last call, and which of them ended.
    pub async fn new_errors(&self) -> Vec<String> {
        self.0.supervisor.new_errors(self.0.workspace.as_ref()).await
    }
}

/// Starts in a separate task, so that a caller who stops waiting leaves no service half started.
fn spawn_start(
    launch: &Arc<Launch>,
    service: &Service,
) -> impl Future<Output = Result<()>> + use<> {
    let (launch, service) = (Arc::clone(launch), service.clone());
    let stopped = ServiceError::Stopped(service.name.clone());
    let stop = launch.context.supervisor.stop_token();
    let task =
        tokio::spawn(
            async move { stop.run_until_cancelled(launch.ensure_running(&service)).await },
        );
    async move { task.await.ok().flatten().unwrap_or(Err(stopped)) }
}
