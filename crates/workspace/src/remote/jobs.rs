//! The worker's jobs as they are seen from here, with addresses that work on this machine.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use porthole_protocol::{Job, JobState};
use tokio::sync::watch;
use url::Url;

use super::connection::Connection;
use crate::network::{Connector, Forwards};
use crate::wire::{self, JobList, Stream, WorkspaceId};

pub(super) struct Jobs {
    list: watch::Sender<Vec<Job>>,
    /// The number of the newest list that was shown.
    shown: Mutex<u64>,
    connector: Connector,
    forwards: Forwards,
    /// A worktree's browser has a proxy that leads there, so its addresses stay as they are.
    keeps_addresses: bool,
}

impl Jobs {
    pub fn new(
        list: watch::Sender<Vec<Job>>,
        connection: Arc<Connection>,
        workspace: WorkspaceId,
        keeps_addresses: bool,
    ) -> Self {
        let connector: Connector = Arc::new(move |port| {
            let connection = Arc::clone(&connection);
            Box::pin(async move { connection.connect(workspace, port).await.ok() })
        });
        let (shown, forwards) = (Mutex::default(), Forwards::default());
        Self { list, shown, connector, forwards, keeps_addresses }
    }

    pub async fn follow(self: Arc<Self>, mut lists: Stream) {
        while let Ok(list) = wire::receive(&mut lists).await {
            self.show(list);
        }
        self.forwards.close_all();
        self.list.send_modify(|jobs| {
            let running = jobs.iter_mut().filter(|job| job.state == JobState::Running);
            running.for_each(|job| job.state = JobState::Killed);
        });
    }

    pub fn show(&self, JobList { number, mut jobs }: JobList) {
        let mut shown = self.shown.lock();
        if number > *shown {
            *shown = number;
            for job in jobs.iter_mut().filter(|_| !self.keeps_addresses) {
                job.url = job.url.take().and_then(|url| self.forwarded(&url));
            }
            self.list.send_replace(jobs);
        }
    }

    pub fn forward(&self, port: u16, keep_number: bool) -> io::Result<u16> {
        self.forwards.open(port, keep_number, &self.connector)
    }

    /// None where no port is to be had, since the address as it is would lead to this machine.
    fn forwarded(&self, url: &str) -> Option<String> {
        let mut url = Url::parse(url).ok()?;
        // The port keeps its number where that is free, since an app may name its own address.
        let port = self.forward(url.port_or_known_default()?, true).ok()?;
        url.set_port(Some(port)).ok()?;
        Some(url.into())
    }
}
