//! The person's own shell on a pseudoterminal. No tool's context leads here.

use std::path::PathBuf;

use porthole_protocol::{ShellStatus, TerminalSize};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tokio::sync::{mpsc, watch};

use crate::CommandPolicy;

const QUEUED_INPUTS: usize = 64;
/// Few, so that a program waits for a slow reader, and Ctrl C ends its output at once.
const QUEUED_EVENTS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shell {
    /// A command line that bash runs in place of the person's login shell.
    pub line: Option<String>,
    pub workdir: PathBuf,
    pub size: TerminalSize,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
    /// Stays out of a worktree's network, where no program can gain privileges.
    pub machine_network: bool,
    /// Starts a worktree's services. No connection is judged.
    #[serde(skip)]
    pub policy: CommandPolicy,
}

/// A running shell. Dropping `events` hangs it up.
pub struct Pty {
    pub input: mpsc::Sender<Vec<u8>>,
    pub size: watch::Sender<TerminalSize>,
    /// These end with `Exited` or `Closed`, unless the connection to the machine is lost.
    pub events: mpsc::Receiver<PtyEvent>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum PtyEvent {
    Output(ByteBuf),
    Status(ShellStatus),
    Exited(i32),
    /// Its workspace was closed.
    Closed,
}

/// The side of a [`Pty`] that the shell is on.
pub(crate) struct PtyBackend {
    pub input: mpsc::Receiver<Vec<u8>>,
    pub size: watch::Receiver<TerminalSize>,
    pub events: mpsc::Sender<PtyEvent>,
}

impl Pty {
    pub(crate) fn new(size: TerminalSize) -> (Self, PtyBackend) {
        let (input, typed) = mpsc::channel(QUEUED_INPUTS);
        let (size, resized) = watch::channel(size);
        let (happened, events) = mpsc::channel(QUEUED_EVENTS);
        (Self { input, size, events }, PtyBackend { input: typed, size: resized, events: happened })
    }
}
