//! The worker's jobs as they are seen from here, with addresses that work on this machine.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Job, JobState};
use tokio::sync::watch;
use url::Url;

use super::connection::Connection;
use super::forward::Forward;
use crate::wire::{self, JobList, Stream};

pub(super) struct Jobs {
    list: watch::Sender<Vec<Job>>,
    connection: Arc<Connection>,
    shown: Mutex<Shown>,
}

#[derive(Default)]
struct Shown {
    number: u64,
    /// By the port there. One outlasts its job, so a server that is started again keeps its address.
    forwards: HashMap<u16, Forward>,
}

impl Jobs {
    pub fn new(list: watch::Sender<Vec<Job>>, connection: Arc<Connection>) -> Self {
        Self { list, connection, shown: Mutex::default() }
    }

    pub async fn follow(self: Arc<Self>, mut lists: Stream) {
        while let Ok(list) = wire::receive(&mut lists).await {
            self.show(list);
        }
        self.shown.lock().forwards.clear();
        self.list.send_modify(|jobs| {
            let running = jobs.iter_mut().filter(|job| job.state == JobState::Running);
            running.for_each(|job| job.state = JobState::Killed);
        });
    }

    pub fn show(&self, JobList { number, mut jobs }: JobList) {
        let mut shown = self.shown.lock();
        if number > shown.number {
            shown.number = number;
            for job in &mut jobs {
                job.url = job.url.take().and_then(|url| self.forwarded(&url, &mut shown));
            }
            self.list.send_replace(jobs);
        }
    }

    /// None where no port is to be had, since the address as it is would lead to this machine.
    fn forwarded(&self, url: &str, shown: &mut Shown) -> Option<String> {
        let mut url = Url::parse(url).ok()?;
        let port = url.port_or_known_default()?;
        if let Entry::Vacant(free) = shown.forwards.entry(port) {
            free.insert(Forward::open(port, &self.connection).ok()?);
        }
        url.set_port(Some(shown.forwards.get(&port)?.port)).ok()?;
        Some(url.into())
    }
}
