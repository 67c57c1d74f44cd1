//! Opens a project's ports on the real localhost too, for the user's other programs.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use super::loopback::Loopback;
use crate::network::{Connector, Forward};

/// A server may close its port and live on, and nothing tells of that.
const SWEEP_PERIOD: Duration = Duration::from_secs(1);

pub(super) struct Mirror {
    ports: Arc<Ports>,
    _sweeping: AbortOnDropHandle<()>,
}

struct Ports {
    loopback: Arc<Loopback>,
    connector: Connector,
    open: Mutex<HashMap<u16, Mirrored>>,
    opened: Notify,
}

struct Mirrored {
    _forward: Forward,
    command: u64,
}

impl Mirror {
    pub fn start(loopback: &Arc<Loopback>) -> Self {
        let ports = Arc::new(Ports {
            loopback: Arc::clone(loopback),
            connector: loopback.connector(),
            open: Mutex::default(),
            opened: Notify::new(),
        });
        let _sweeping = AbortOnDropHandle::new(tokio::spawn(Arc::clone(&ports).sweep()));
        Self { ports, _sweeping }
    }

    /// Mirrors a socket that listens already. Only a command that has the whole network may be reached
    /// from other machines.
    pub fn open(&self, address: SocketAddr, is_public: bool, command: u64) -> io::Result<()> {
        let (port, connector) = (address.port(), &self.ports.connector);
        let mut open = self.ports.open.lock();
        if let Some(mirrored) = open.get_mut(&port) {
            mirrored.command = command;
            return Ok(());
        }
        let _forward = if is_public && address.ip().is_unspecified() {
            Forward::open_on(address.ip(), port, connector)?
        } else {
            Forward::open(port, port, connector)?
        };
        open.insert(port, Mirrored { _forward, command });
        self.ports.opened.notify_one();
        Ok(())
    }

    pub fn has(&self, port: u16) -> bool {
        self.ports.open.lock().contains_key(&port)
    }

    pub fn close_those_of(&self, command: u64) {
        self.ports.close_unused(|mirrored| mirrored.command == command);
    }
}

impl Ports {
    async fn sweep(self: Arc<Self>) {
        loop {
            self.opened.notified().await;
            while !self.open.lock().is_empty() {
                tokio::time::sleep(SWEEP_PERIOD).await;
                self.close_unused(|_| true);
            }
        }
    }

    fn close_unused(&self, may_close: impl Fn(&Mirrored) -> bool) {
        let mut open = self.open.lock();
        if open.values().any(&may_close) {
            let listeners = self.loopback.listeners();
            let is_used = |port: u16| listeners.iter().any(|listener| listener.port() == port);
            open.retain(|port, mirrored| is_used(*port) || !may_close(mirrored));
        }
    }
}
