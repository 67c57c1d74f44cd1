//! One terminal, from its shell's start to its end.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use porthole_project::LoadedProject;
use porthole_protocol::{
    ErrorCode, Failure, SessionId, ShellStatus, TerminalId, TerminalSize, TerminalState,
    TerminalTab,
};
use porthole_workspace::{Pty, PtyEvent, Shell, Workspace};
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::Result;
use crate::transcript::Transcript;
use crate::viewers::Output;

/// A shell that fails this soon could not start, and its tab stays to show why.
const STARTUP_TIME: Duration = Duration::from_secs(2);
const CTRL_D: u8 = 0x04;

pub(crate) struct Terminal {
    pub id: TerminalId,
    pub project: PathBuf,
    /// Weak, since a workspace's jobs last as long as it does.
    pub workspace: Weak<dyn Workspace>,
    pub output: Arc<Output>,
    pub closing: CancellationToken,
    /// What the agent will read of a command that it handed over.
    pub transcript: Mutex<Option<Transcript>>,
    tab: Mutex<TerminalTab>,
    input: mpsc::Sender<Vec<u8>>,
    size: watch::Sender<TerminalSize>,
    started: Instant,
    /// The last key was Ctrl D, after which a shell exits with the code of its last command.
    is_told_to_exit: AtomicBool,
    /// It is in a worktree, and has another localhost than that.
    is_outside_network: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Exited(i32),
    /// By the person, or with its workspace.
    Closed,
    Lost,
}

impl Terminal {
    pub fn new(
        project: &LoadedProject,
        session: Option<&SessionId>,
        shell: &Shell,
        Pty { input, size, events }: Pty,
    ) -> (Arc<Self>, mpsc::Receiver<PtyEvent>) {
        let id = TerminalId::generate();
        let is_outside_network = shell.machine_network && project.is_in_worktree();
        let note = if is_outside_network { ", machine's network" } else { "" };
        let terminal = Self {
            id: id.clone(),
            project: project.root.clone(),
            workspace: Arc::downgrade(&project.workspace),
            output: Arc::new(Output::new(shell.size)),
            closing: project.projects.closing.child_token(),
            transcript: Mutex::new(shell.line.as_ref().map(|_| Transcript::new())),
            tab: Mutex::new(TerminalTab {
                id,
                session: session.filter(|_| project.is_in_worktree()).cloned(),
                place: place_of(project).map(|place| place + note),
                status: ShellStatus::default(),
                handed_over: shell.line.clone(),
                state: TerminalState::Running,
            }),
            input,
            size,
            started: Instant::now(),
            is_told_to_exit: AtomicBool::new(false),
            is_outside_network,
        };
        (Arc::new(terminal), events)
    }

    pub fn tab(&self) -> TerminalTab {
        self.tab.lock().clone()
    }

    pub fn is_shell_in(&self, workspace: &Arc<dyn Workspace>) -> bool {
        let tab = self.tab.lock();
        let is_shell = tab.state == TerminalState::Running && tab.handed_over.is_none();
        is_shell && !self.is_outside_network && self.workspace.ptr_eq(&Arc::downgrade(workspace))
    }

    pub fn write(&self, bytes: Vec<u8>) -> Result<()> {
        let permit = match self.input.try_reserve() {
            Ok(permit) => permit,
            Err(TrySendError::Closed(())) => return Ok(()),
            Err(TrySendError::Full(())) => {
                let message = "The terminal takes no input now. Wait for it, or close its tab";
                return Err(Failure::new(ErrorCode::Busy, message));
            }
        };
        if let Some(transcript) = self.transcript.lock().as_mut() {
            transcript.note_input(&bytes);
        }
        self.is_told_to_exit.store(bytes.ends_with(&[CTRL_D]), Ordering::Relaxed);
        permit.send(bytes);
        Ok(())
    }

    pub fn resize(&self, size: TerminalSize) {
        self.size.send_replace(size);
        self.output.resize(size);
    }

    /// Returns when the shell has ended, or is being hung up.
    pub async fn follow(&self, events: mpsc::Receiver<PtyEvent>, tab_changed: impl Fn()) -> Ending {
        let ending = self.closing.run_until_cancelled(self.take(events, &tab_changed)).await;
        let ending = ending.unwrap_or(Ending::Closed);
        {
            let mut tab = self.tab.lock();
            tab.status.program = None;
            tab.state = match ending {
                Ending::Exited(code) => TerminalState::Exited { code },
                Ending::Closed | Ending::Lost => TerminalState::Lost,
            };
        }
        if self.stays_after(ending) {
            tab_changed();
        }
        ending
    }

    /// Whether its tab still has something to show.
    pub fn stays_after(&self, ending: Ending) -> bool {
        match ending {
            Ending::Exited(_) if self.tab.lock().handed_over.is_some() => true,
            Ending::Exited(_) if self.is_told_to_exit.load(Ordering::Relaxed) => false,
            Ending::Exited(code) => code != 0 && self.started.elapsed() < STARTUP_TIME,
            Ending::Closed => false,
            Ending::Lost => true,
        }
    }

    async fn take(&self, mut events: mpsc::Receiver<PtyEvent>, tab_changed: impl Fn()) -> Ending {
        while let Some(event) = events.recv().await {
            match event {
                PtyEvent::Output(bytes) => {
                    if let Some(transcript) = self.transcript.lock().as_mut() {
                        transcript.note_output(&bytes);
                    }
                    self.output.push(&bytes).await;
                }
                PtyEvent::Status(status) => {
                    self.tab.lock().status = status;
                    tab_changed();
                }
                PtyEvent::Exited(code) => return Ending::Exited(code),
                PtyEvent::Closed => return Ending::Closed,
            }
        }
        Ending::Lost
    }
}

fn place_of(project: &LoadedProject) -> Option<String> {
    let worktree = project.is_in_worktree().then(|| match &project.card {
        Some(card) => format!("#{}", card.number),
        None => "worktree".to_owned(),
    });
    match (worktree, project.workspace.location()) {
        (Some(worktree), Some(machine)) => Some(format!("{worktree} on {machine}")),
        (worktree, machine) => worktree.or(machine.map(str::to_owned)),
    }
}
