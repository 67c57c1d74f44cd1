//! Another coding agent: spoken to like a server, and confined and tracked like a command.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::process::{ChildStderr, ChildStdin};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::child::Launcher;
use super::reporter::Reporter;
use super::server::Owner;
use crate::local::checkpoints::Recording;
use crate::local::network::{Attachment, Interceptor};
use crate::local::sandbox::{Confined, Guard, Wrapper};
use crate::{Command, ProcessError, Server};

/// How long a guest has to save its session, once its input is closed.
const EXIT_TIME: Duration = Duration::from_secs(2);
const PIPE_BYTES: usize = 64 * 1024;

/// A guest that runs. Its fields are dropped in this order, so the guard acts on a dead guest's work.
struct Running {
    process: Owner,
    interceptor: Option<Interceptor>,
    guard: Guard,
    stdin: ChildStdin,
    stderr: ChildStderr,
    notes: mpsc::UnboundedReceiver<String>,
}

impl Launcher {
    /// Blocks, and needs the runtime's context.
    pub(super) fn start_guest(
        &self,
        mut command: Command,
        variables: &[(String, String)],
        recording: Option<&Recording>,
    ) -> Result<Server, ProcessError> {
        let network = command.limits.as_ref().and_then(|_| self.network());
        if let Some(limits) = command.limits.as_mut().filter(|_| network.is_none()) {
            limits.network |= limits.falls_back_to_network;
        }
        let limits = command.limits.as_ref();
        let confine = |limits| self.sandbox().confine(limits, network.map(AsRef::as_ref));
        let (wrapper, guard, uncovered) = match limits.and_then(confine) {
            Some(Confined { wrapper, guard, uncovered }) => (wrapper, guard, Some(uncovered)),
            None => (Wrapper::None, Guard::default(), None),
        };
        let line = format!("{}\necho \"[exit code $?]\" >&2", command.line);
        let mut program = wrapper.around(&["/bin/sh", "-c", &line]);
        program
            .env_clear()
            .envs(self.environment.for_command(&command.secret_variables))
            .env("PWD", &command.workdir)
            .current_dir(&command.workdir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(limits) = limits.filter(|_| uncovered.is_some()) {
            self.sandbox().withhold_variables(limits, &mut program);
        }
        program.envs(variables.iter().cloned());

        let (reporter, notes, _) = Reporter::new();
        let attachment =
            network.zip(limits.zip(uncovered)).map(|(network, (limits, uncovered))| {
                recording.inspect(|recording| recording.outlast_checkpoints());
                // As for a job, the browser reaches the servers that it starts.
                Attachment::new(network, &mut program, limits, true, reporter, recording, uncovered)
            });
        let attachment = attachment.transpose()?;
        let mut process = Owner(wrapper.spawn(program)?);
        let interceptor = attachment.map(Attachment::intercept).transpose()?;

        let no_pipe = || io::Error::from(io::ErrorKind::BrokenPipe);
        let stdin = process.0.stdin.take().ok_or_else(no_pipe)?;
        let stdout = process.0.stdout.take().ok_or_else(no_pipe)?;
        let stderr = process.0.stderr.take().ok_or_else(no_pipe)?;
        let running = Running { process, interceptor, guard, stdin, stderr, notes };
        let [(input, typed), (errors, complaints)] =
            [(); 2].map(|()| tokio::io::duplex(PIPE_BYTES));
        let following = tokio::spawn(running.follow(typed, complaints));
        Ok(Server {
            input: Box::new(input),
            output: Box::new(stdout),
            errors: Box::new(errors),
            owner: Box::new(AbortOnDropHandle::new(following)),
        })
    }
}

impl Running {
    /// Passes the input on, and adds Porthole's own notes to the guest's errors.
    async fn follow(self, mut typed: DuplexStream, mut errors: DuplexStream) {
        let Self { mut guard, interceptor, process, mut stdin, mut stderr, mut notes } = self;
        let typing = async {
            // A guest that has stopped reading is ended in the same way.
            let _ = tokio::io::copy(&mut typed, &mut stdin).await;
            drop(stdin);
            sleep(EXIT_TIME).await;
        };
        tokio::select! {
            () = typing => {}
            _ = pass_errors(&mut stderr, &mut notes, &mut errors) => {}
        }
        drop(process);
        // The pipe closes with the last process that has it.
        let _ = timeout(EXIT_TIME, pass_errors(&mut stderr, &mut notes, &mut errors)).await;
        drop(interceptor);
        // The caller may have stopped reading.
        let _ = errors.write_all(guard.finish().as_bytes()).await;
    }
}

async fn pass_errors(
    stderr: &mut ChildStderr,
    notes: &mut mpsc::UnboundedReceiver<String>,
    errors: &mut DuplexStream,
) -> io::Result<()> {
    let mut bytes = Vec::with_capacity(PIPE_BYTES);
    loop {
        bytes.clear();
        tokio::select! {
            biased;
            Some(note) = notes.recv() => bytes.extend(note.as_bytes()),
            read = stderr.read_buf(&mut bytes) => if read? == 0 {
                return Ok(());
            },
        }
        errors.write_all(&bytes).await?;
    }
}
