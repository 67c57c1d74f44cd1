//! What runs in one workspace now.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use indexmap::IndexMap;
use parking_lot::Mutex;
use porthole_protocol::{Job, JobId, JobState, ServiceState, ServiceStatus};
use porthole_workspace::Workspace;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::setup::SetupHistory;
use crate::{Service, ServiceError, logs};

/// Tracks a workspace's services for as long as the workspace is open.
#[derive(Default)]
pub struct Supervisor {
    slots: watch::Sender<IndexMap<String, Slot>>,
    pub(crate) set_up: tokio::sync::Mutex<SetupHistory>,
    /// How far each job's log was read for errors. `None` once its end was reported.
    read: Mutex<HashMap<JobId, Option<u64>>>,
    /// The user refused the app's commands, or nobody was there to ask.
    pub(crate) was_refused: AtomicBool,
    stop: Mutex<CancellationToken>,
    /// The services' ports, as they were when the app was last read.
    pub(crate) ports: Mutex<Option<Vec<u16>>>,
}

#[derive(Clone, Default)]
pub(crate) struct Slot {
    /// Held by whoever starts or stops the service.
    pub lock: Arc<tokio::sync::Mutex<()>>,
    pub phase: Phase,
    pub job: Option<JobId>,
    /// The `.env` files as they were when the service was last started.
    pub env_files: Vec<porthole_workspace::Entry>,
    /// Every job that ran the service.
    pub runs: Vec<JobId>,
    /// The service as it was defined when it was last started.
    pub service: Service,
    /// The service's `$PORT`, or the port that it turned out to listen on.
    pub port: Option<u16>,
    /// The fingerprint of the files that the service runs. `None` if they are known to have
    /// changed.
    pub files: Option<u64>,
    /// At its last start the service ran, but did not become ready.
    pub timed_out: bool,
}

#[derive(Clone, Default)]
pub(crate) enum Phase {
    #[default]
    Idle,
    SettingUp,
    Starting,
    Ready {
        url: Option<String>,
    },
    /// Something that Porthole did not start as this service has its port.
    External {
        url: String,
    },
    Failed {
        error: ServiceError,
        at: Instant,
    },
}

impl Supervisor {
    /// Gives up the starts that are under way. The workspace ends the jobs.
    pub fn stop(&self) {
        std::mem::take(&mut *self.stop.lock()).cancel();
        self.slots.send_modify(IndexMap::clear);
    }

    /// Returns when [`Self::statuses`] may have changed for another reason than its jobs.
    pub fn changed(&self) -> impl Future<Output = ()> + use<> {
        let mut slots = self.slots.subscribe();
        async move { slots.changed().await.unwrap_or_default() }
    }

    /// False if the port is known to belong to no service. This does no I/O, so it can be called
    /// for every connection.
    pub fn may_have_port(&self, port: u16) -> bool {
        self.ports.lock().as_ref().is_none_or(|ports| ports.contains(&port))
            || self.slots.borrow().values().any(|slot| slot.port == Some(port))
    }

    /// Whether the job is a service's, or was before a restart.
    pub fn has_started(&self, job: &JobId) -> bool {
        self.slots.borrow().values().any(|slot| slot.runs.contains(job))
    }

    /// The status of every service that was ever requested.
    pub fn statuses(&self, jobs: &[Job]) -> Vec<ServiceStatus> {
        self.slots.borrow().iter().map(|(name, slot)| slot.status(name, jobs)).collect()
    }

    /// The URL of the app's front page, or else of the newest job that printed one.
    pub fn front_url(&self, jobs: &[Job]) -> Option<String> {
        let served = self.slots().into_iter().rev().filter_map(|slot| {
            let ServiceState::Running { url } = slot.status("", jobs).state else { return None };
            Some((slot.service.role, url?))
        });
        let mut running = jobs.iter().rev().filter(|job| job.state == JobState::Running);
        let printed = || running.find_map(|job| job.url.clone());
        served.max_by_key(|(role, _)| *role).map(|(_, url)| url).or_else(printed)
    }

    /// What the workspace's servers have logged since the last call, and which of them ended.
    pub(crate) async fn new_errors(&self, workspace: &dyn Workspace) -> Vec<String> {
        let jobs = workspace.jobs().borrow().clone();
        self.read.lock().retain(|id, _| jobs.iter().any(|job| job.id == *id));
        let mut found = Vec::new();
        for job in jobs.iter().filter(|job| job.state != JobState::Killed) {
            let slot = self.slots().into_iter().find(|slot| slot.job.as_ref() == Some(&job.id));
            let name = match slot {
                // Whoever waits for the service is told.
                Some(Slot { phase: Phase::Starting, .. }) => continue,
                Some(slot) => format!("The service {} (job {})", slot.service.name, job.id),
                None if job.url.is_some() && !self.has_started(&job.id) => {
                    format!("Job {}", job.id)
                }
                None => continue,
            };
            let Some(from) = self.read.lock().get(&job.id).copied().unwrap_or(Some(0)) else {
                continue;
            };
            let has_failed = matches!(job.state, JobState::Exited { code } if code != 0);
            let from = if has_failed { 0 } else { from };
            let Ok(output) = workspace.job_output(&job.id, from).await else { continue };
            self.mark_read(job, output.next);
            found.extend(match job.state {
                JobState::Exited { code } if has_failed => {
                    let last = logs::quoted(&output.text);
                    Some(format!("{name} ended with exit code {code}. {last}"))
                }
                _ => logs::errors(&output.text).map(|it| format!("{name} logged errors:\n{it}")),
            });
        }
        found
    }

    pub(crate) fn mark_read(&self, job: &Job, next: u64) {
        self.read.lock().insert(job.id.clone(), (job.state == JobState::Running).then_some(next));
    }

    pub(crate) fn stop_token(&self) -> CancellationToken {
        self.stop.lock().clone()
    }

    pub(crate) fn slots(&self) -> Vec<Slot> {
        self.slots.borrow().values().cloned().collect()
    }

    pub(crate) fn slot(&self, service: &Service) -> Slot {
        let mut found = Slot::default();
        self.slots.send_if_modified(|slots| {
            let fresh = || Slot { service: service.clone(), ..Slot::default() };
            found = slots.entry(service.name.clone()).or_insert_with(fresh).clone();
            false
        });
        found
    }

    pub(crate) fn update(&self, service: &Service, change: impl FnOnce(&mut Slot)) {
        self.slots.send_modify(|slots| slots.get_mut(&service.name).map_or((), change));
    }
}

impl Slot {
    pub fn running_job(&self, jobs: &[Job]) -> Option<Job> {
        let is_it = |job: &&Job| Some(&job.id) == self.job.as_ref();
        jobs.iter().find(is_it).filter(|job| job.state == JobState::Running).cloned()
    }

    pub fn status(&self, name: &str, jobs: &[Job]) -> ServiceStatus {
        let job = jobs.iter().find(|job| Some(&job.id) == self.job.as_ref());
        let state = match (&self.phase, job.map(|job| job.state)) {
            (Phase::SettingUp, _) => ServiceState::SettingUp,
            (Phase::Starting, _) => ServiceState::Starting,
            (Phase::External { url }, _) => ServiceState::External { url: url.clone() },
            (Phase::Idle, _) | (_, Some(JobState::Killed)) => ServiceState::Stopped,
            (Phase::Failed { error, .. }, _) => ServiceState::Failed { message: error.to_string() },
            (Phase::Ready { url }, Some(JobState::Running)) => {
                ServiceState::Running { url: url.clone() }
            }
            (Phase::Ready { .. }, Some(JobState::Exited { code })) if code != 0 => {
                let message = format!("The service {name} ended with exit code {code}.");
                ServiceState::Failed { message }
            }
            (Phase::Ready { .. }, _) => ServiceState::Stopped,
        };
        let (job, runs) = (job.map(|job| job.id.clone()), self.runs.clone());
        ServiceStatus { name: name.to_owned(), state, job, runs }
    }
}
