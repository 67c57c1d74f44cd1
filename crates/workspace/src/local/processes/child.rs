//! Starts one command, and follows it to its end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::ChildStdin;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::output::Cleaner;
use super::reporter::{Reporter, Stopwatch};
use crate::local::LocalOptions;
use crate::local::checkpoints::Recording;
use crate::local::environment::Environment;
use crate::local::network::{Attachment, Interceptor, PrivateNetwork};
use crate::local::sandbox::{Confined, Guard, OutputFilter, Sandbox, Wrapper};
use crate::{Command, MAX_COMMAND_BYTES, ProcessError};

/// The script and the command travel in variables, where `ps` and `pkill -f` do not see them.
const SUPERVISOR: [&str; 3] = ["/bin/sh", "-c", "eval \"$PORTHOLE_SUPERVISOR\""];

/// The supervisor needs about a second at most. After this it counts as broken, and is killed.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// How long the output may stay open after the supervisor is gone.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// A pause after each read joins small writes, and keeps a flood from taking a whole core.
const READ_PAUSE: Duration = Duration::from_millis(2);
const READ_BYTES: usize = 64 * 1024;

/// A protected path that appears later than this in a job's life may be the user's own work.
const JOB_GUARD_TIME: Duration = Duration::from_secs(10);

const NO_NETWORK: &str = "\n[It ran with no network, not even localhost: this system cannot judge \
    connections by host. If it needs the network, run it with network: true.]\n";
/// A failure whose output has none of these words is not put down to the missing network.
const NETWORK_WORDS: [&str; 12] = [
    "connect",
    "econn",
    "network",
    "resolv",
    "getaddrinfo",
    "eai_again",
    "enotfound",
    "dns",
    "socket",
    "listen",
    "fetch",
    "unreachable",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Foreground,
    Job,
}

pub(super) struct Launcher {
    pub(super) environment: Environment,
    bash: OnceLock<Option<PathBuf>>,
    sandbox: Sandbox,
    network: OnceLock<Option<Arc<PrivateNetwork>>>,
    /// Whether jobs' ports are opened on the real localhost too.
    pub(super) mirrors_ports: bool,
}

impl Launcher {
    pub(super) fn new(
        options: &LocalOptions,
        environment: Environment,
        mirrors_ports: bool,
    ) -> Self {
        let sandbox = Sandbox::new(options.clone(), environment.clone());
        Self {
            environment,
            bash: OnceLock::new(),
            sandbox,
            network: OnceLock::new(),
            mirrors_ports,
        }
    }

    /// Blocks, and needs the runtime's context.
    pub(super) fn network(&self) -> Option<&Arc<PrivateNetwork>> {
        let create = || {
            let bubblewrap = self.sandbox.bubblewrap()?;
            match PrivateNetwork::create(bubblewrap, &self.environment, self.mirrors_ports) {
                Ok(network) => Some(Arc::new(network)),
                Err(error) => {
                    tracing::warn!(%error, "the workspace has no private network");
                    None
                }
            }
        };
        self.network.get_or_init(create).as_ref()
    }

    pub(super) fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// Blocks, and needs the runtime's context.
    pub(super) fn start(
        &self,
        command: &Command,
        kind: Kind,
        recording: Option<&Recording>,
    ) -> Result<Child, ProcessError> {
        check(command)?;
        let bash = self.bash.get_or_init(|| self.environment.find_program("bash"));
        let bash = bash.as_ref().ok_or(ProcessError::NoBash)?;
        let mut limits = command.limits.clone();
        let network = limits.as_ref().and_then(|_| self.network());
        if let Some(limits) = limits.as_mut().filter(|_| network.is_none()) {
            limits.network |= limits.falls_back_to_network;
        }
        let confine = |limits| self.sandbox.confine(limits, network.map(Arc::as_ref));
        let (wrapper, guard, uncovered) = match limits.as_ref().and_then(confine) {
            Some(Confined { wrapper, guard, uncovered }) => (wrapper, Some(guard), Some(uncovered)),
            None => (Wrapper::None, None, None),
        };
        let is_offline =
            guard.is_some() && network.is_none() && limits.as_ref().is_some_and(|it| !it.network);

        let confined_to = limits.as_ref().filter(|_| guard.is_some());
        let filter =
            OutputFilter::new(&self.sandbox, &command.line, confined_to, kind == Kind::Job);
        let (reader, writer) = io::pipe()?;
        let output = pipe::Receiver::from_owned_fd(reader.into())?;
        let mut supervisor = wrapper.around(&SUPERVISOR);
        supervisor
            .env_clear()
            .envs(self.environment.for_command(&command.secret_variables))
            .env("PWD", &command.workdir)
            .env("PORTHOLE_SUPERVISOR", include_str!("supervisor.sh"))
            .env("PORTHOLE_BASH", bash)
            .env("PORTHOLE_COMMAND", &command.line)
            .env("PORTHOLE_KIND", if kind == Kind::Job { "job" } else { "foreground" })
            .current_dir(&command.workdir)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        if let Some(limits) = confined_to {
            self.sandbox.withhold_variables(limits, &mut supervisor);
        }
        let (reporter, notes, stopwatch) = Reporter::new();
        let attachment = network.zip(limits.as_ref().zip(uncovered));
        let attachment = attachment.map(|(network, (limits, uncovered))| {
            Attachment::new(
                network,
                &mut supervisor,
                limits,
                kind == Kind::Job,
                reporter,
                recording,
                uncovered,
            )
        });
        let attachment = attachment.transpose()?;
        let mut process = wrapper.spawn(supervisor)?;
        let _interceptor = attachment.map(Attachment::intercept).transpose()?;
        let lifeline = process.stdin.take();
        let output = Output { pipe: output, cleaner: Cleaner::new(), filter };
        let (is_confined, guard) = (guard.is_some(), guard.unwrap_or_default());
        Ok(Child {
            process,
            lifeline,
            output,
            guard,
            kind,
            is_confined,
            is_offline,
            notes,
            stopwatch,
            _interceptor,
        })
    }
}

fn check(command: &Command) -> Result<(), ProcessError> {
    if command.line.len() > MAX_COMMAND_BYTES {
        Err(ProcessError::TooLong(command.line.len()))
    } else if command.line.contains('\0') {
        Err(ProcessError::Nul)
    } else if !command.workdir.is_dir() {
        Err(ProcessError::NoWorkdir(command.workdir.clone()))
    } else {
        Ok(())
    }
}

/// A running command. Dropping it ends the command.
pub(super) struct Child {
    process: tokio::process::Child,
    /// The supervisor stops the command when this closes.
    lifeline: Option<ChildStdin>,
    output: Output,
    guard: Guard,
    kind: Kind,
    pub(super) is_confined: bool,
    /// The process can reach nothing, and nothing can reach it.
    pub(super) is_offline: bool,
    notes: mpsc::UnboundedReceiver<String>,
    pub(super) stopwatch: Stopwatch,
    _interceptor: Option<Interceptor>,
}

impl Child {
    /// Hands over the output until the command has ended, and gives its exit code.
    pub(super) async fn follow(
        mut self,
        stop: &CancellationToken,
        mut sink: impl FnMut(&str),
    ) -> io::Result<i32> {
        let mut names_network = false;
        let ended = wait(&mut self.process, self.lifeline.take(), stop);
        let guard_time = sleep(JOB_GUARD_TIME);
        tokio::pin!(ended, guard_time);
        let mut guards_a_job = self.kind == Kind::Job;
        let mut is_open = true;
        let mut pause = None;
        let code = loop {
            tokio::select! {
                code = &mut ended => break code?,
                text = self.output.read_after(pause), if is_open => {
                    pause = Some(READ_PAUSE);
                    is_open = text.is_some();
                    let text = text.unwrap_or_default();
                    names_network |= self.is_offline && mentions_network(&text);
                    sink(&text);
                }
                // A foreground command's come last, where no cut of a long output loses them.
                Some(note) = self.notes.recv(), if self.kind == Kind::Job => sink(&note),
                () = &mut guard_time, if guards_a_job => {
                    guards_a_job = false;
                    sink(&self.guard.finish());
                }
            }
        };
        let drain = async {
            while let Some(text) = self.output.read_after(None).await {
                names_network |= self.is_offline && mentions_network(&text);
                sink(&text);
            }
        };
        if timeout(DRAIN_TIMEOUT, drain).await.is_err() {
            tracing::warn!("a process that could not be ended still holds a command's output");
        }
        sink(&self.output.finish(code != 0));
        while let Ok(note) = self.notes.try_recv() {
            sink(&note);
        }
        if names_network && code != 0 && !stop.is_cancelled() {
            sink(NO_NETWORK);
        }
        sink(&self.guard.finish());
        Ok(code)
    }
}

fn mentions_network(output: &str) -> bool {
    let output = output.to_lowercase();
    NETWORK_WORDS.iter().any(|word| output.contains(word))
}

async fn wait(
    process: &mut tokio::process::Child,
    lifeline: Option<ChildStdin>,
    stop: &CancellationToken,
) -> io::Result<i32> {
    if stop.run_until_cancelled(process.wait()).await.is_none() {
        drop(lifeline);
        if timeout(STOP_TIMEOUT, process.wait()).await.is_err()
            && let Some(group) = process.id().and_then(|id| Pid::from_raw(id.cast_signed()))
        {
            rustix::process::kill_process_group(group, Signal::KILL)?;
        }
    }
    let status = process.wait().await?;
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
}

struct Output {
    pipe: pipe::Receiver,
    cleaner: Cleaner,
    filter: OutputFilter,
}

impl Output {
    /// Gives nothing at the end. It loses no bytes when it is cancelled.
    async fn read_after(&mut self, pause: Option<Duration>) -> Option<String> {
        if let Some(pause) = pause {
            sleep(pause).await;
        }
        let mut bytes = Vec::with_capacity(READ_BYTES);
        match self.pipe.read_buf(&mut bytes).await {
            Ok(0) | Err(_) => None,
            Ok(_) => Some(self.filter.pass(&self.cleaner.clean(&bytes))),
        }
    }

    fn finish(&mut self, failed: bool) -> String {
        self.filter.pass(&self.cleaner.finish()) + &self.filter.finish(failed)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_failure_that_names_the_network_is_put_down_to_it() {
        let outputs = [
            ("curl: (6) Could not resolve host: example.com", true),
            ("Error: connect ECONNREFUSED 127.0.0.1:5432", true),
            ("npm error code EAI_AGAIN", true),
            ("AssertionError: expected 2 to be 3", false),
            ("KeyError: 'DATABASE_URL'", false),
        ];
        for (output, is_network) in outputs {
            assert_eq!(super::mentions_network(output), is_network, "{output}");
        }
    }
}
