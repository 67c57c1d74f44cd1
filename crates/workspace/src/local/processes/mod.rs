//! Commands on this machine. Each runs below `supervisor.sh`, in the sandbox where there is one.

mod address;
mod child;
mod foreground;
mod guest;
mod jobs;
mod output;
mod package;
mod reporter;
mod server;
mod survey;
mod terminal;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{Job, JobId, JobOutput};
use tokio::net::TcpStream;
use tokio::sync::watch;

use self::child::{Child, Kind, Launcher};
use self::jobs::Jobs;
pub(super) use self::reporter::Reporter;
use super::environment::Environment;
use super::network::PrivateNetwork;
use super::{LocalOptions, LocalWorkspace, blocking};
use crate::network::Forwards;
use crate::{Command, Connection, Finished, Listener, ProcessError, Processes, Server, Watch};

pub(super) struct LocalProcesses {
    launcher: Arc<Launcher>,
    jobs: Jobs,
    terminals: terminal::Terminals,
    port: Option<u16>,
    forwards: Forwards,
}

impl LocalProcesses {
    pub(super) fn new(options: &LocalOptions) -> Self {
        Self::with_environment(options, Environment::of_this_process())
    }

    pub(super) fn with_environment(options: &LocalOptions, environment: Environment) -> Self {
        Self::with_launcher(Launcher::new(options, environment, true), None)
    }

    pub(super) fn with_own_port(options: &LocalOptions, mut environment: Environment) -> Self {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
        let port = free.ok().map(|address| address.port());
        environment.0.extend(port.map(|port| ("PORT".into(), port.to_string().into())));
        Self::with_launcher(Launcher::new(options, environment, false), port)
    }

    fn with_launcher(launcher: Launcher, port: Option<u16>) -> Self {
        Self {
            launcher: Arc::new(launcher),
            jobs: Jobs::new(),
            terminals: terminal::Terminals::default(),
            port,
            forwards: Forwards::default(),
        }
    }

    async fn network(&self) -> Option<Arc<PrivateNetwork>> {
        let launcher = Arc::clone(&self.launcher);
        blocking(move || launcher.network().cloned()).await
    }

    /// None for the port of a job outside the sandbox, which is on the machine's own loopback.
    async fn network_with(&self, port: u16) -> Option<Arc<PrivateNetwork>> {
        self.network().await.filter(|_| !self.jobs.is_unconfined_on(port))
    }

    pub(super) fn secrets(&self) -> Arc<super::sandbox::Secrets> {
        Arc::clone(&self.launcher.sandbox().secrets)
    }
}

impl LocalWorkspace {
    async fn start(&self, command: Command, kind: Kind) -> Result<Child, ProcessError> {
        let launcher = Arc::clone(&self.processes.launcher);
        let recording = self.checkpoints.recording_for(&command);
        blocking(move || launcher.start(&command, kind, recording.as_deref())).await
    }
}

#[async_trait]
impl Processes for LocalWorkspace {
    async fn sandbox(&self) -> Result<&'static str, String> {
        let launcher = Arc::clone(&self.processes.launcher);
        blocking(move || launcher.sandbox().name()).await
    }

    async fn own_port(&self) -> Option<u16> {
        self.processes.port
    }

    async fn survey(&self) -> crate::Survey {
        let root = self.root.clone();
        blocking(move || survey::of(&root)).await
    }

    async fn mask(&self) -> Arc<porthole_text::Mask> {
        let secrets = self.processes.secrets();
        blocking(move || secrets.mask()).await
    }

    async fn has_program(&self, name: &str) -> Result<bool, ProcessError> {
        let path = self.processes.launcher.environment.text("PATH");
        Ok(which::which_in(name, path, &self.root).is_ok())
    }

    async fn has_private_network(&self) -> bool {
        self.processes.network().await.is_some()
    }

    async fn listens_on(&self, port: u16) -> bool {
        match self.processes.network_with(port).await {
            Some(network) => network.listens_on(port),
            None => self.connect(port).await.is_ok(),
        }
    }

    async fn private_ports(&self) -> Vec<u16> {
        self.processes.network().await.map(|network| network.ports()).unwrap_or_default()
    }

    async fn connect(&self, port: u16) -> Result<Box<dyn Connection>, ProcessError> {
        let LocalProcesses { launcher, terminals, .. } = &self.processes;
        // A server that the person starts in a project's terminal is on the machine's loopback.
        let may_be_outside = launcher.mirrors_ports && terminals.any_is_open();
        if let Some(network) = self.processes.network_with(port).await
            && (!may_be_outside || network.listens_on(port) || network.mirrors(port))
        {
            return Ok(network.connect(port).await?);
        }
        let server = TcpStream::connect(("localhost", port)).await?;
        server.set_nodelay(true)?;
        Ok(Box::new(server))
    }

    async fn forward(&self, port: u16, keep_number: bool) -> Result<u16, ProcessError> {
        match self.processes.network_with(port).await.filter(|network| !network.mirrors(port)) {
            Some(network) => {
                Ok(self.processes.forwards.open(port, keep_number, &network.connector())?)
            }
            None => Ok(port),
        }
    }

    async fn run(&self, mut command: Command, watch: Watch<'_>) -> Result<Finished, ProcessError> {
        let log = self.proof_log.clone();
        let (_proofs, command) = blocking(move || (log.watch(&mut command), command)).await;
        let child = self.start(command, Kind::Foreground).await?;
        Ok(foreground::run(child, watch).await?)
    }

    async fn start_server(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server, ProcessError> {
        let launcher = Arc::clone(&self.processes.launcher);
        blocking(move || launcher.start_server(&command, &variables)).await
    }

    async fn start_guest(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server, ProcessError> {
        let launcher = Arc::clone(&self.processes.launcher);
        let recording = self.checkpoints.recording_for(&command);
        blocking(move || launcher.start_guest(command, &variables, recording.as_deref())).await
    }

    async fn listen(&self) -> Result<Listener, ProcessError> {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let port = listener.local_addr()?.port();
        let connections = futures::stream::unfold(listener, |listener| async {
            let (connection, _) = listener.accept().await.ok()?;
            // Without it, small messages are only slower.
            let _ = connection.set_nodelay(true);
            Some((Box::new(connection) as Box<dyn Connection>, listener))
        });
        Ok(Listener { port, connections: Box::pin(connections) })
    }

    async fn open_terminal(&self, shell: crate::Shell) -> Result<crate::Pty, ProcessError> {
        self.processes.terminals.open(&self.processes.launcher, shell).await
    }

    async fn start_job(&self, command: Command) -> Result<Job, ProcessError> {
        self.processes.jobs.check_capacity()?;
        let line = command.line.clone();
        let child = self.start(command, Kind::Job).await?;
        Ok(self.processes.jobs.adopt(line, child))
    }

    fn jobs(&self) -> watch::Receiver<Vec<Job>> {
        self.processes.jobs.subscribe()
    }

    async fn job_output(&self, job: &JobId, from: u64) -> Result<JobOutput, ProcessError> {
        self.processes.jobs.output(job, from)
    }

    async fn kill_job(&self, job: &JobId) -> Result<(), ProcessError> {
        self.processes.jobs.kill(job).await
    }

    async fn kill_all(&self) {
        tokio::join!(self.processes.jobs.kill_all(), self.processes.terminals.close_all());
        self.processes.forwards.close_all();
    }
}
