//! Commands that run on after the call that started them.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Job, JobId, JobOutput, JobState};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::address::AddressFinder;
use super::child::Child;
use super::output::Tail;
use crate::{ProcessError, now};

const MAX_RUNNING: usize = 32;
const MAX_ENDED: usize = 20;
const OUTPUT_BYTES: usize = 500_000;

/// Dropping it ends every job.
pub(super) struct Jobs {
    list: watch::Sender<Vec<Job>>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    started: u64,
    controls: HashMap<JobId, Arc<Control>>,
}

struct Control {
    stop: CancellationToken,
    is_confined: bool,
    output: Mutex<Tail>,
}

impl Jobs {
    pub(super) fn new() -> Self {
        Self { list: watch::Sender::new(Vec::new()), table: Mutex::default() }
    }

    pub(super) fn subscribe(&self) -> watch::Receiver<Vec<Job>> {
        self.list.subscribe()
    }

    pub(super) fn check_capacity(&self) -> Result<(), ProcessError> {
        match self.list.borrow().iter().filter(|job| is_running(job)).count() {
            running if running >= MAX_RUNNING => Err(ProcessError::TooManyJobs(running)),
            _ => Ok(()),
        }
    }

    pub(super) fn adopt(&self, command: String, child: Child) -> Job {
        let mut table = self.table.lock();
        table.started += 1;
        let job = Job {
            id: JobId::new(table.started.to_string()),
            command,
            started: now(),
            state: JobState::Running,
            network: !child.is_offline,
            url: None,
        };
        let output = Mutex::new(Tail::new(OUTPUT_BYTES));
        let control = Arc::new(Control {
            stop: CancellationToken::new(),
            is_confined: child.is_confined,
            output,
        });
        table.controls.insert(job.id.clone(), Arc::clone(&control));
        self.list.send_modify(|list| {
            list.push(job.clone());
            if list.iter().filter(|job| !is_running(job)).count() > MAX_ENDED
                && let Some(oldest) = list.iter().position(|job| !is_running(job))
            {
                table.controls.remove(&list.remove(oldest).id);
            }
        });
        tokio::spawn(follow(job.id.clone(), child, control, self.list.clone()));
        job
    }

    /// Whether a job outside the sandbox runs, and printed an address with this port.
    pub(super) fn is_unconfined_on(&self, port: u16) -> bool {
        let port_of = |job: &Job| url::Url::parse(job.url.as_ref()?).ok()?.port_or_known_default();
        let jobs = self.list.borrow().clone();
        let mut serving = jobs.iter().filter(|job| is_running(job) && port_of(job) == Some(port));
        serving.any(|job| self.control(&job.id).is_ok_and(|control| !control.is_confined))
    }

    pub(super) fn output(&self, id: &JobId, from: u64) -> Result<JobOutput, ProcessError> {
        Ok(self.control(id)?.output.lock().since(from))
    }

    pub(super) async fn kill(&self, id: &JobId) -> Result<(), ProcessError> {
        self.control(id)?.stop.cancel();
        self.wait_for_ends(std::slice::from_ref(id)).await;
        Ok(())
    }

    pub(super) async fn kill_all(&self) {
        let stopped = self.stop_all();
        self.wait_for_ends(&stopped).await;
    }

    fn stop_all(&self) -> Vec<JobId> {
        let table = self.table.lock();
        table.controls.values().for_each(|control| control.stop.cancel());
        table.controls.keys().cloned().collect()
    }

    async fn wait_for_ends(&self, ids: &[JobId]) {
        let is_awaited = |job: &Job| is_running(job) && ids.contains(&job.id);
        // This fails only without a sender, and `self` holds one.
        let _ = self.subscribe().wait_for(|list| !list.iter().any(is_awaited)).await;
    }

    fn control(&self, id: &JobId) -> Result<Arc<Control>, ProcessError> {
        let control = self.table.lock().controls.get(id).cloned();
        control.ok_or_else(|| ProcessError::NoSuchJob(id.clone()))
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop_all();
    }
}

async fn follow(id: JobId, child: Child, control: Arc<Control>, list: watch::Sender<Vec<Job>>) {
    let update = |change: &dyn Fn(&mut Job)| {
        list.send_modify(|list| list.iter_mut().filter(|job| job.id == id).for_each(change));
    };
    let mut finder = AddressFinder::default();
    let exit = child.follow(&control.stop, |text| {
        control.output.lock().push(text);
        if let Some(url) = finder.feed(text) {
            update(&|job| job.url = Some(url.clone()));
        }
    });
    let state = match exit.await {
        Ok(_) if control.stop.is_cancelled() => JobState::Killed,
        Ok(code) => JobState::Exited { code },
        Err(error) => {
            control.output.lock().push(&format!("\n[The job was lost: {error}]\n"));
            JobState::Killed
        }
    };
    update(&|job| job.state = state);
}

fn is_running(job: &Job) -> bool {
    job.state == JobState::Running
}
