//! Starts one service, and waits until it is ready.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use porthole_protocol::{Job, JobId, JobState};
use tokio::time::{Instant, sleep};

use crate::app::{Reload, Role};
use crate::context::ServiceContext;
use crate::probe::{Ports, Probe, ready_path};
use crate::setup::SetupRunner;
use crate::supervisor::{Phase, Slot};
use crate::{App, Freshness, Permission, Result, Service, ServiceError, localhost, logs};

/// A server is given up when it has printed nothing for this long, or has taken longer than
/// `MAX_START` in all. It is left running, and counts as ready once it is.
const IDLE_TIMEOUT: Duration = Duration::from_secs(45);
/// The shorter limit for a server that timed out before, and may never listen.
const RETRY_IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_START: Duration = Duration::from_secs(180);
/// A server that watches its files stays alive after an error, and waits for the fix.
const ERROR_IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// Django looks at its files once a second, and nodemon waits as long.
const WATCHER_LAG: Duration = Duration::from_millis(1500);
/// A server prints its address a moment after it listens. That has the host and the path to use.
const ANNOUNCE_TIMEOUT: Duration = Duration::from_millis(300);
/// A server that has been quiet for this long may never print its address.
const QUIET: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);
const LATE_POLL: Duration = Duration::from_secs(1);

/// One request to start some of an app's services.
pub(crate) struct Launch {
    pub context: ServiceContext,
    pub app: App,
    /// A failure since then answers this request too, so that a crash is not run once per caller.
    pub began: Instant,
    pub notes: parking_lot::Mutex<Vec<String>>,
}

impl Launch {
    pub fn new(context: ServiceContext, app: App) -> Self {
        Self { context, app, began: Instant::now(), notes: parking_lot::Mutex::default() }
    }

    /// Stops a service that may be running outdated files. Returns whether it has to be started
    /// again.
    pub async fn stop_if_stale(&self, service: &Service, freshness: Freshness) -> bool {
        let supervisor = &self.context.supervisor;
        // A service that is being started is up to date.
        let Ok(_lock) = supervisor.slot(service).lock.try_lock_owned() else { return false };
        let slot = supervisor.slot(service);
        let job = slot.running_job(&self.context.jobs());
        let is_well = job.is_some() && matches!(slot.phase, Phase::Ready { .. });
        let was_stopped = self.job(slot.job.as_ref()).is_none_or(|it| it.state == JobState::Killed);
        let has_other_settings =
            !was_stopped && slot.env_files != self.context.env_files(service).await;
        let is_redefined = has_other_settings || slot.service.line() != service.line();
        if was_stopped || (is_well && !is_redefined && self.is_current(service, freshness).await) {
            return false;
        }
        if freshness == Freshness::IfChanged && !is_redefined {
            let files = self.context.fingerprint(service, &self.app.services).await;
            if slot.files.is_some() && files == slot.files {
                return false;
            }
            if is_well && service.reload == Reload::Watcher {
                supervisor.update(service, |slot| slot.files = files);
                sleep(WATCHER_LAG).await;
                return true;
            }
            self.note(format!("The service {} was restarted, as files changed.", service.name));
        }
        if has_other_settings {
            self.note(format!(
                "The service {} was restarted, as a .env file changed.",
                service.name
            ));
        }
        self.stop_job(service).await;
        true
    }

    /// Whether a service that runs well is known to need no restart.
    async fn is_current(&self, service: &Service, freshness: Freshness) -> bool {
        if service.reload != Reload::Hot || freshness == Freshness::IfChanged {
            return service.reload.follows_edits();
        }
        let started_with = self.context.supervisor.slot(service).files;
        started_with.is_some()
            && started_with == self.context.fingerprint(service, &self.app.services).await
    }

    pub async fn stop_job(&self, service: &Service) {
        if let Some(job) = self.context.supervisor.slot(service).job {
            // Killing fails only for a job that is already gone.
            let _ = self.context.workspace.kill_job(&job).await;
        }
        self.context.supervisor.update(service, |slot| slot.phase = Phase::Idle);
    }

    /// Starts the service's dependencies, and then the service. No lock is held while waiting for
    /// another service.
    pub fn ensure_running<'a>(&'a self, service: &'a Service) -> BoxFuture<'a, Result<()>> {
        async move {
            let supervisor = &self.context.supervisor;
            let earlier = self.start_dependencies(service).await;
            let _lock = supervisor.slot(service).lock.lock_owned().await;
            let slot = supervisor.slot(service);
            let outcome = match (&slot.phase, slot.running_job(&self.context.jobs())) {
                (Phase::Failed { error, at }, _) if *at >= self.began => return Err(error.clone()),
                (_, Some(job)) => self.check_again(service, &slot, &job).await,
                (_, None) => match earlier {
                    Ok(()) => self.start(service, &slot).await,
                    Err(error) => Err(error),
                },
            };
            let ended = Instant::now();
            let phase = match &outcome {
                Ok(phase) => phase.clone(),
                Err(ServiceError::Unconfirmed(_) | ServiceError::Stopped(_)) => Phase::Idle,
                Err(error) => Phase::Failed { error: error.clone(), at: ended },
            };
            let timed_out = matches!(outcome, Err(ServiceError::NotReady { .. }));
            supervisor.update(service, |slot| (slot.phase, slot.timed_out) = (phase, timed_out));
            if timed_out {
                let late = Launch::new(self.context.clone(), self.app.clone());
                tokio::spawn(late.notice_late_start(service.clone(), ended).boxed());
            }
            outcome.map(drop)
        }
        .boxed()
    }

    /// Marks a service as ready if it comes up after it was given up. The watch ends with its job,
    /// or with the next attempt to start it.
    async fn notice_late_start(self, service: Service, given_up: Instant) {
        let supervisor = &self.context.supervisor;
        let is_given_up =
            |slot: &Slot| matches!(slot.phase, Phase::Failed { at, .. } if at == given_up);
        let probe = self.probe(&service);
        let has_path = service.ready.as_deref().and_then(ready_path).is_some();
        loop {
            sleep(LATE_POLL).await;
            let Some(slot) = supervisor.slots().into_iter().find(is_given_up) else { return };
            let Some(job) = slot.running_job(&self.context.jobs()) else { return };
            let expected = slot.port.into_iter().collect();
            let ports = Ports { expected, taken: None, before: None };
            let mut log = String::new();
            if service.ready.is_some() && !has_path {
                let Ok(output) = self.context.workspace.job_output(&job.id, 0).await else {
                    return;
                };
                log = output.text;
            }
            let listens = probe.address(&job, &ports).await.is_some();
            match probe.check(&job, &ports, &log, given_up).await {
                Ok(phase) => {
                    return supervisor.update(&service, |slot| {
                        if is_given_up(slot) {
                            (slot.phase, slot.timed_out) = (phase, false);
                        }
                    });
                }
                // More requests to a page that fails would only fill the server's log.
                Err(_) if has_path && listens => return,
                Err(_) => {}
            }
        }
    }

    async fn start_dependencies(&self, service: &Service) -> Result<()> {
        for earlier in service.after.iter().filter_map(|name| self.app.service(name)) {
            // A one-off task, such as a build, is run again only when its files change.
            let slot = self.context.supervisor.slot(earlier);
            let state = self.job(slot.job.as_ref()).map(|job| job.state);
            if matches!(
                (slot.phase, state),
                (Phase::Ready { url: None }, Some(JobState::Exited { code: 0 }))
            ) {
                continue;
            }
            self.ensure_running(earlier).await.map_err(|cause| ServiceError::Blocked {
                name: service.name.clone(),
                after: earlier.name.clone(),
                cause: Box::new(cause),
            })?;
        }
        Ok(())
    }

    /// Checks a service whose job runs, but which may be reloading or may have been too slow.
    async fn check_again(&self, service: &Service, slot: &Slot, job: &Job) -> Result<Phase> {
        if let Phase::Ready { url } = &slot.phase {
            let port = slot.port.filter(|_| url.is_some());
            if port.is_none()
                || self.probe(service).first_listening(port.as_slice()).await.is_some()
            {
                return Ok(slot.phase.clone());
            }
        }
        let ports = Ports { expected: slot.port.into_iter().collect(), taken: None, before: None };
        self.wait_until_ready(service, &job.id, ports, ERROR_IDLE_TIMEOUT).await
    }

    async fn start(&self, service: &Service, slot: &Slot) -> Result<Phase> {
        let ServiceContext { workspace, supervisor, authorizer, .. } = &self.context;
        if let Some(url) = self.context.external(service).await {
            supervisor.update(service, |slot| slot.job = None);
            return Ok(Phase::External { url });
        }
        let mut command = match authorizer.permission(&service.line()).await? {
            Permission::Confirmed(command) | Permission::ByRules(command) => command,
            Permission::Missing(_) => return Err(ServiceError::Unconfirmed(service.line())),
        };
        self.set_up(service).await?;

        let needs_other_port = self.context.needs_other_port().await;
        let port = self.port_for(service, slot, needs_other_port).await;
        if let Some(port) = port {
            if let Some(flag) = service.port_flag.as_ref().filter(|_| needs_other_port) {
                command.line += &format!("{flag}{port}");
            }
            command.line = format!("export PORT={port}; {}", command.line);
        }
        self.context.adapt(&mut command, !service.is_denied_secrets);
        let taken = self.probe(service).first_listening(service.port.as_slice()).await;
        let expected = port.into_iter().chain(service.port).filter(|it| Some(*it) != taken);
        let before = Some(workspace.private_ports().await);
        let ports = Ports { expected: expected.collect(), taken, before };

        supervisor.update(service, |slot| (slot.phase, slot.files) = (Phase::Starting, Some(0)));
        let env_files = self.context.env_files(service).await;
        let job = workspace.start_job(command).await?;
        supervisor.update(service, |slot| {
            slot.env_files = env_files;
            slot.runs.push(job.id.clone());
            (slot.job, slot.port, slot.service) = (Some(job.id.clone()), port, service.clone());
        });
        let silence = if slot.timed_out { RETRY_IDLE_TIMEOUT } else { IDLE_TIMEOUT };
        let outcome = self.wait_until_ready(service, &job.id, ports, silence).await;
        // The fingerprint is taken only now, since many servers write files as they start. An edit
        // in the meantime has cleared it.
        let files = self.context.fingerprint(service, &self.app.services).await;
        supervisor.update(service, |slot| slot.files = slot.files.and(files));
        outcome
    }

    /// Runs the missing setup steps. A failed install blocks the services in its folder, while a
    /// failed migration is only reported.
    async fn set_up(&self, service: &Service) -> Result<()> {
        let supervisor = &self.context.supervisor;
        supervisor.update(service, |slot| slot.phase = Phase::SettingUp);
        let stop = supervisor.stop_token();
        let set_up =
            SetupRunner { context: &self.context, app: &self.app, stop: &stop, output: &|_| {} };
        for (step, error) in set_up.run_missing(self.began).await {
            // What the config names may not need what was detected.
            let is_needed = step.cwd == service.cwd && self.context.declared.is_empty();
            if is_needed && !step.migrates() {
                return Err(error);
            }
            self.note(error.to_string());
        }
        Ok(())
    }

    /// What `$PORT` is set to. A service keeps its own port wherever it can.
    async fn port_for(
        &self,
        service: &Service,
        slot: &Slot,
        needs_other_port: bool,
    ) -> Option<u16> {
        if service.port.is_some() && !needs_other_port {
            return service.port;
        }
        let is_front = self.app.front().is_some_and(|front| front.name == service.name);
        let of_workspace = self.context.workspace.own_port().await.filter(|_| is_front);
        let needs_one = self.context.is_worktree() || service.command.contains("PORT");
        of_workspace.or_else(|| slot.port.or_else(localhost::free_port).filter(|_| needs_one))
    }

    async fn wait_until_ready(
        &self,
        service: &Service,
        id: &JobId,
        mut ports: Ports,
        silence: Duration,
    ) -> Result<Phase> {
        let (name, probe) = (service.name.clone(), self.probe(service));
        let (began, mut printed_at) = (Instant::now(), Instant::now());
        let (mut log, mut next, mut patience) = (String::new(), 0, silence);
        let mut has_paused = false;
        loop {
            // The state is read first, so that the log of a job that has ended is whole.
            let job = self.job(Some(id)).ok_or_else(|| ServiceError::Stopped(name.clone()))?;
            let output = self.context.workspace.job_output(id, next).await?;
            if !output.text.is_empty() {
                let has_error = logs::errors(&output.text).is_some();
                patience = if has_error { ERROR_IDLE_TIMEOUT } else { silence };
                (printed_at, next) = (Instant::now(), output.next);
                log += &output.text;
            }
            if ports.expected.is_empty() && job.url.is_none() && printed_at.elapsed() > QUIET {
                ports.expected = probe.unannounced_port(&ports).await.into_iter().collect();
            }
            let missing = match job.state {
                JobState::Killed => return Err(ServiceError::Stopped(name)),
                // A one-off task, such as a build that other services depend on, is ready when it
                // has succeeded.
                JobState::Exited { code: 0 } if service.role == Role::Worker => {
                    return Ok(Phase::Ready { url: None });
                }
                JobState::Exited { code } => {
                    self.context.supervisor.mark_read(&job, next);
                    let exited = ServiceError::Exited { name, code, last: logs::quoted(&log) };
                    return Err(port_taken(service, &log).unwrap_or(exited));
                }
                JobState::Running => match probe.check(&job, &ports, &log, began).await {
                    Ok(Phase::Ready { url: Some(_) }) if job.url.is_none() && !has_paused => {
                        has_paused = true;
                        sleep(ANNOUNCE_TIMEOUT).await;
                        continue;
                    }
                    Ok(phase) => return Ok(phase),
                    Err(missing) => missing,
                },
            };
            if printed_at.elapsed() > patience || began.elapsed() > MAX_START {
                self.context.supervisor.mark_read(&job, next);
                let silent = ServiceError::NotReady { name, missing, last: logs::quoted(&log) };
                return Err(port_taken(service, &log).unwrap_or(silent));
            }
            sleep(POLL).await;
        }
    }

    fn probe<'a>(&'a self, service: &'a Service) -> Probe<'a> {
        Probe { context: &self.context, app: &self.app, service }
    }

    fn job(&self, id: Option<&JobId>) -> Option<Job> {
        self.context.jobs().into_iter().find(|job| Some(&job.id) == id)
    }

    fn note(&self, note: String) {
        let mut notes = self.notes.lock();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
}

fn port_taken(service: &Service, log: &str) -> Option<ServiceError> {
    logs::says_port_is_taken(log).then(|| ServiceError::PortTaken {
        name: service.name.clone(),
        port: service.port.map_or("port".to_owned(), |port| format!("port {port}")),
        last: logs::quoted(log),
    })
}
