//! The person's shells, which run outside the sandbox.
//!
//! A project's shell is on the machine's network, where the project's ports are mirrored. Only a
//! worktree's enters the namespace, since that and its seccomp filter keep `sudo` from working.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use porthole_protocol::{ShellStatus, TerminalSize};
use pty_process::{OwnedReadPty, OwnedWritePty};
use rustix::process::{Pid, Signal, kill_process_group};
use rustix::termios::{self, InputModes, OptionalActions, Winsize};
use serde_bytes::ByteBuf;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::child::Launcher;
use super::reporter::Reporter;
use crate::local::blocking;
use crate::local::network::{Attachment, Interceptor};
use crate::local::sandbox::UncoveredFiles;
use crate::terminal::PtyBackend;
use crate::{ProcessError, Pty, PtyEvent, SandboxLimits, Shell};

const READ_BYTES: usize = 16 * 1024;
/// Nothing tells of a new foreground program or folder.
const STATUS_PERIOD: Duration = Duration::from_millis(200);
/// How long a shell has after a hang-up, to save its history and tell its jobs.
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(2);
/// A background process may hold the terminal open after the shell has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(100);
const MAX_DRAINED_READS: usize = 64;

#[derive(Default)]
pub(super) struct Terminals {
    closing: Mutex<CancellationToken>,
    tasks: TaskTracker,
}

struct Running {
    process: Child,
    leader: Pid,
    /// The terminal again, for what is asked of it while its halves are read and written.
    master: OwnedFd,
    name: String,
    is_command: bool,
    interceptor: Option<Interceptor>,
}

impl Terminals {
    pub(super) async fn open(
        &self,
        launcher: &Arc<Launcher>,
        shell: Shell,
    ) -> Result<Pty, ProcessError> {
        let closing = self.closing.lock().clone();
        let (pty, backend) = Pty::new(shell.size);
        let launcher = Arc::clone(launcher);
        let (running, terminal) = blocking(move || start(&launcher, &shell)).await?;
        self.tasks.spawn(running.serve(terminal, backend, closing));
        Ok(pty)
    }

    pub(super) fn any_is_open(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub(super) async fn close_all(&self) {
        std::mem::take(&mut *self.closing.lock()).cancel();
        self.tasks.close();
        // One that was opened meanwhile is not waited for.
        let _ = timeout(HANG_UP_TIMEOUT * 2, self.tasks.wait()).await;
    }
}

/// Blocks, and needs the runtime's context.
fn start(launcher: &Launcher, shell: &Shell) -> Result<(Running, pty_process::Pty), ProcessError> {
    if !shell.workdir.is_dir() {
        return Err(ProcessError::NoWorkdir(shell.workdir.clone()));
    }
    launcher.sandbox().learn_secrets();
    let (mut command, name) = command_for(launcher, shell)?;
    let is_in_worktree = !launcher.mirrors_ports && !shell.machine_network;
    let network = is_in_worktree.then(|| launcher.network()).flatten();
    let limits =
        SandboxLimits { network: true, policy: shell.policy.clone(), ..Default::default() };
    let attachment = network.map(|network| {
        let (reporter, ..) = Reporter::new();
        let files = UncoveredFiles::default();
        Attachment::new(network, &mut command, &limits, false, reporter, None, files)
    });
    let attachment = attachment.transpose()?;

    let (terminal, device) = pty_process::open().map_err(io::Error::other)?;
    let master = terminal.as_fd().try_clone_to_owned()?;
    resize(&master, shell.size)?;
    set_modes(&device)?;
    let process = pty_process::Command::from(command).spawn(device).map_err(io::Error::other)?;
    let leader = process.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    let leader = leader.ok_or_else(|| io::Error::other("the shell has no process id"))?;
    let interceptor = attachment.map(Attachment::intercept).transpose()?;
    let is_command = shell.line.is_some();
    Ok((Running { process, leader, master, name, is_command, interceptor }, terminal))
}

/// Also gives the program's name.
fn command_for(launcher: &Launcher, shell: &Shell) -> Result<(Command, String), ProcessError> {
    let environment = &launcher.environment;
    let own = environment.path("SHELL").filter(|it| shell.line.is_none() && it.is_file());
    let program = own.or_else(|| environment.find_program("bash")).ok_or(ProcessError::NoBash)?;
    let name = program.file_name().unwrap_or_default();
    let mut command = Command::new(&program);
    if let Some(line) = &shell.line {
        command.args(["-c", "--", line]);
    } else {
        // Every shell takes a leading dash for a login, and not every one knows `-l`.
        let mut login = OsString::from("-");
        login.push(name);
        command.arg0(login);
    }
    command
        .env_clear()
        .envs(environment.for_terminal(&shell.secret_variables))
        .env("PWD", &shell.workdir)
        .current_dir(&shell.workdir);
    Ok((command, name.to_string_lossy().into_owned()))
}

fn resize(master: &OwnedFd, size: TerminalSize) -> io::Result<()> {
    let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 };
    Ok(termios::tcsetwinsize(master, size)?)
}

fn set_modes(device: impl AsFd) -> io::Result<()> {
    let mut settings = termios::tcgetattr(&device)?;
    // Backspace at a program's plain prompt would otherwise take one byte off a character.
    settings.input_modes.insert(InputModes::IUTF8);
    // Ctrl S must not freeze the output, since Ctrl Q, which would thaw it, quits Porthole.
    settings.input_modes.remove(InputModes::IXON);
    Ok(termios::tcsetattr(&device, OptionalActions::Now, &settings)?)
}

impl Running {
    async fn serve(
        mut self,
        terminal: pty_process::Pty,
        backend: PtyBackend,
        closing: CancellationToken,
    ) {
        let PtyBackend { input, size, events } = backend;
        let (reader, writer) = terminal.into_split();
        let last = tokio::select! {
            code = self.follow(reader, size, &events) => PtyEvent::Exited(code),
            () = type_all(input, writer) => PtyEvent::Closed,
            () = events.closed() => PtyEvent::Closed,
            () = closing.cancelled() => PtyEvent::Closed,
        };
        self.hang_up().await;
        // A slow reader must not keep the workspace from closing.
        tokio::spawn(async move { events.send(last).await.is_ok() });
    }

    /// Tells of all that happens until the shell has ended, and gives its exit code.
    async fn follow(
        &mut self,
        mut reader: OwnedReadPty,
        mut size: watch::Receiver<TerminalSize>,
        events: &mpsc::Sender<PtyEvent>,
    ) -> i32 {
        let mut told = None;
        let mut is_open = true;
        let mut next_status = std::pin::pin!(sleep(Duration::ZERO));
        let exit = loop {
            let event = tokio::select! {
                exit = self.process.wait() => break exit,
                output = read(&mut reader), if is_open => {
                    is_open = output.is_some();
                    output
                }
                Ok(()) = size.changed() => {
                    // It fails only where the shell has just ended.
                    let _ = resize(&self.master, *size.borrow());
                    None
                }
                () = &mut next_status => {
                    next_status.set(sleep(STATUS_PERIOD));
                    let status = self.status();
                    let is_new = told.replace(status.clone()).as_ref() != Some(&status);
                    is_new.then_some(PtyEvent::Status(status))
                }
            };
            if let Some(event) = event {
                // The caller learns by itself that nobody listens.
                let _ = events.send(event).await;
            }
        };
        for _ in 0..MAX_DRAINED_READS {
            let Ok(Some(output)) = timeout(DRAIN_TIMEOUT, read(&mut reader)).await else { break };
            let _ = events.send(output).await;
        }
        exit.map_or(1, |it| it.code().unwrap_or_else(|| 128 + it.signal().unwrap_or_default()))
    }

    fn foreground(&self) -> Option<Pid> {
        termios::tcgetpgrp(&self.master).ok().filter(|group| *group != self.leader)
    }

    fn status(&self) -> ShellStatus {
        let foreground = self.foreground().or(self.is_command.then_some(self.leader));
        let name_of = |process| match std::fs::read_to_string(proc_entry(process, "comm")) {
            Ok(name) => name.trim().to_owned(),
            Err(_) => "a program".to_owned(),
        };
        let folder_of = |process| proc_entry(process, "cwd").read_link().ok();
        ShellStatus {
            shell: self.name.clone(),
            program: foreground.or_else(|| suspended_child(self.leader)).map(name_of),
            folder: foreground.and_then(folder_of).or_else(|| folder_of(self.leader)),
            has_private_network: self.interceptor.is_some(),
        }
    }

    /// The shell passes the signal on to its jobs. What the person detached lives on, as in any
    /// terminal.
    async fn hang_up(self) {
        let foreground = self.foreground();
        let Self { mut process, leader, master, interceptor: _interceptor, .. } = self;
        let groups: Vec<Pid> = foreground.into_iter().chain(process.id().map(|_| leader)).collect();
        // A signal fails where its group has ended, or is another user's.
        let signal = |signal| groups.iter().for_each(|it| _ = kill_process_group(*it, signal));
        signal(Signal::HUP);
        signal(Signal::CONT);
        drop(master);
        let ending = async {
            let _ = process.wait().await;
            let lives = |group: &Pid| rustix::process::test_kill_process_group(*group).is_ok();
            while groups.iter().any(lives) {
                sleep(Duration::from_millis(20)).await;
            }
        };
        if timeout(HANG_UP_TIMEOUT, ending).await.is_err() {
            signal(Signal::KILL);
        }
    }
}

/// Gives nothing once no process has the terminal open, which Linux reports as an error.
async fn read(reader: &mut OwnedReadPty) -> Option<PtyEvent> {
    let mut bytes = Vec::with_capacity(READ_BYTES);
    reader.read_buf(&mut bytes).await.ok().filter(|length| *length > 0)?;
    Some(PtyEvent::Output(ByteBuf::from(bytes)))
}

/// Returns when nobody can type any more.
async fn type_all(mut input: mpsc::Receiver<Vec<u8>>, mut writer: OwnedWritePty) {
    while let Some(bytes) = input.recv().await {
        // It fails only where the shell has ended, whose last output is still being read.
        let _ = writer.write_all(&bytes).await;
    }
}

fn proc_entry(process: Pid, name: &str) -> PathBuf {
    PathBuf::from(format!("/proc/{}/{name}", process.as_raw_nonzero()))
}

/// A program that was stopped with Ctrl Z can hold unsaved work, as an editor does.
fn suspended_child(shell: Pid) -> Option<Pid> {
    let read = |process, name: &str| std::fs::read_to_string(proc_entry(process, name)).ok();
    let children = read(shell, &format!("task/{}/children", shell.as_raw_nonzero()))?;
    let mut children = children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
    children.find(|child| read(*child, "status").is_some_and(|it| it.contains("\nState:\tT")))
}
