use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use porthole_protocol::{Job, JobId, JobOutput};
use porthole_text::{Mask, Secret};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::workspace::Open;
use super::{RemoteError, RemoteWorkspace};
use crate::wire::{self, Call, PolicyId, Printed, ProcessCall, Progress, Stream};
use crate::{Command, Ending, Finished, Listener, ProcessError, Processes, Server, Survey, Watch};

/// Longer than the worker waits for a command to stop. Past it the line is broken, and the command
/// ends when that is restored or given up.
const STOP_TIMEOUT: Duration = Duration::from_secs(10);
/// Past this the line is broken, so nothing new has come over it, and the known secrets will do.
const MASK_TIMEOUT: Duration = Duration::from_secs(3);
const PIPE_BYTES: usize = 64 * 1024;

type Result<T> = std::result::Result<T, ProcessError>;

impl Open {
    async fn call(&self, call: ProcessCall) -> std::result::Result<Stream, RemoteError> {
        self.connection.call(&Call::Processes(self.opened.id, call)).await
    }

    /// The worker asks this side about the command's connections, for as long as that runs.
    async fn lend_policy(&self, command: &Command) -> Result<Option<PolicyId>> {
        self.lend(command.limits.as_ref().and_then(|it| it.policy.0.clone())).await
    }

    async fn lend(
        &self,
        policy: Option<Arc<dyn crate::NetworkPolicy>>,
    ) -> Result<Option<PolicyId>> {
        let Some(policy) = policy else { return Ok(None) };
        let mut stream = self.call(ProcessCall::LendPolicy).await?;
        let id = self.connection.receive(&mut stream).await?;
        tokio::spawn(super::policy::lend(policy, stream));
        Ok(Some(id))
    }

    async fn start_server(&self, call: ProcessCall) -> Result<Server> {
        let mut stream = self.call(call).await?;
        self.connection.receive::<Result<()>>(&mut stream).await??;
        let [(input, typed), (output, printed), (errors, complained)] =
            [(); 3].map(|()| tokio::io::duplex(PIPE_BYTES));
        let relaying = relay(Arc::clone(&self.connection), stream, typed, printed, complained);
        Ok(Server {
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(errors),
            owner: Box::new(AbortOnDropHandle::new(tokio::spawn(relaying))),
        })
    }

    /// The list of jobs shows the change by the time that this returns.
    async fn change_jobs<T: DeserializeOwned>(&self, call: ProcessCall) -> Result<T> {
        let (result, list) = self.connection.receive(&mut self.call(call).await?).await?;
        self.jobs.show(list);
        result
    }
}

#[async_trait]
impl Processes for RemoteWorkspace {
    async fn sandbox(&self) -> std::result::Result<&'static str, String> {
        let open = self.open().await.map_err(|error| error.to_string())?;
        let name = open.opened.sandbox.clone()?;
        Ok(if name == "Seatbelt" { "Seatbelt" } else { "bubblewrap" })
    }

    async fn own_port(&self) -> Option<u16> {
        self.ask(|id| Call::Processes(id, ProcessCall::OwnPort)).await.ok()?
    }

    async fn survey(&self) -> Survey {
        self.ask(|id| Call::Processes(id, ProcessCall::Survey)).await.unwrap_or_default()
    }

    async fn mask(&self) -> Arc<Mask> {
        let asking = async {
            let open = self.if_open().await?;
            let call = Call::Processes(open.opened.id, ProcessCall::Mask);
            open.connection.ask::<Vec<Secret>>(&call).await.ok()
        };
        let secrets = tokio::time::timeout(MASK_TIMEOUT, asking).await.ok().flatten();
        let mut mask = self.mask.lock();
        if let Some(wider) = mask.with(secrets.iter().flatten()) {
            *mask = Arc::new(wider);
        }
        Arc::clone(&mask)
    }

    async fn has_program(&self, name: &str) -> Result<bool> {
        self.ask(|id| Call::Processes(id, ProcessCall::HasProgram(name.to_owned()))).await?
    }

    async fn has_private_network(&self) -> bool {
        self.open().await.is_ok_and(|open| open.opened.has_private_network)
    }

    async fn listens_on(&self, port: u16) -> bool {
        self.ask(|id| Call::Processes(id, ProcessCall::ListensOn(port))).await.unwrap_or(false)
    }

    async fn private_ports(&self) -> Vec<u16> {
        self.ask(|id| Call::Processes(id, ProcessCall::PrivatePorts)).await.unwrap_or_default()
    }

    async fn connect(&self, port: u16) -> Result<Box<dyn crate::Connection>> {
        let open = self.open().await?;
        open.connection.connect(open.opened.id, port).await
    }

    async fn forward(&self, port: u16, keep_number: bool) -> Result<u16> {
        Ok(self.open().await?.jobs.forward(port, keep_number)?)
    }

    async fn run(&self, command: Command, watch: Watch<'_>) -> Result<Finished> {
        let open = self.open().await?;
        let policy = open.lend_policy(&command).await?;
        let stream =
            open.call(ProcessCall::Run { command, timeout: watch.timeout, policy }).await?;
        let (mut progress, mut control) = tokio::io::split(stream);
        let following = async {
            loop {
                match open.connection.receive(&mut progress).await? {
                    Progress::Output(text) => (watch.output)(&text),
                    Progress::Ended(result) => return result,
                }
            }
        };
        let giving_up = async {
            watch.cancel.cancelled().await;
            let _ = control.write_u8(0).await;
            tokio::time::sleep(STOP_TIMEOUT).await;
        };
        tokio::select! {
            result = following => result,
            () = giving_up => Ok(Finished { output: String::new(), ending: Ending::Cancelled }),
        }
    }

    async fn start_server(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server> {
        self.open().await?.start_server(ProcessCall::StartServer { command, variables }).await
    }

    async fn start_guest(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server> {
        let open = self.open().await?;
        let policy = open.lend_policy(&command).await?;
        open.start_server(ProcessCall::StartGuest { command, variables, policy }).await
    }

    async fn listen(&self) -> Result<Listener> {
        let open = self.open().await?;
        let mut numbers = open.call(ProcessCall::Listen).await?;
        let port = open.connection.receive::<Result<u16>>(&mut numbers).await??;
        let (id, start) = (open.opened.id, (Arc::clone(&open.connection), numbers));
        let connections = futures::stream::unfold(start, move |(line, mut numbers)| async move {
            let number = line.receive(&mut numbers).await.ok()?;
            let stream = line.call(&Call::Processes(id, ProcessCall::Accept(number))).await.ok()?;
            Some((Box::new(stream) as Box<dyn crate::Connection>, (line, numbers)))
        });
        Ok(Listener { port, connections: Box::pin(connections) })
    }

    async fn open_terminal(&self, shell: crate::Shell) -> Result<crate::Pty> {
        let open = self.open().await?;
        let (pty, backend) = crate::Pty::new(shell.size);
        let policy = open.lend(shell.policy.0.clone()).await?;
        let mut stream = open.call(ProcessCall::OpenTerminal(shell, policy)).await?;
        open.connection.receive::<Result<()>>(&mut stream).await??;
        tokio::spawn(wire::use_terminal(backend, stream));
        Ok(pty)
    }

    async fn start_job(&self, command: Command) -> Result<Job> {
        let open = self.open().await?;
        let policy = open.lend_policy(&command).await?;
        open.change_jobs(ProcessCall::StartJob(command, policy)).await
    }

    fn jobs(&self) -> watch::Receiver<Vec<Job>> {
        self.job_list.subscribe()
    }

    async fn job_output(&self, job: &JobId, from: u64) -> Result<JobOutput> {
        let call = ProcessCall::JobOutput { job: job.clone(), from };
        self.ask(|id| Call::Processes(id, call)).await?
    }

    async fn kill_job(&self, job: &JobId) -> Result<()> {
        self.open().await?.change_jobs(ProcessCall::KillJob(job.clone())).await
    }

    async fn kill_all(&self) {
        if let Some(open) = self.if_open().await {
            // The call fails only where the worker has ended, and its jobs with it.
            let _: Result<()> = open.change_jobs(ProcessCall::KillAll).await;
        }
    }
}

async fn relay(
    _held_open: Arc<Connection>,
    stream: Stream,
    mut input: DuplexStream,
    mut output: DuplexStream,
    mut errors: DuplexStream,
) {
    let (mut from_server, mut to_server) = tokio::io::split(stream);
    let printing = async {
        while let Ok(printed) = wire::receive(&mut from_server).await {
            // A caller need not read both.
            let _ = match printed {
                Printed::Output(bytes) => output.write_all(&bytes).await,
                Printed::Errors(bytes) => errors.write_all(&bytes).await,
            };
        }
    };
    tokio::select! {
        () = printing => {}
        _ = tokio::io::copy(&mut input, &mut to_server) => {}
    }
}
