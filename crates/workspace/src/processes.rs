use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use porthole_protocol::{Credentials, EnvFileAccess, Job, JobId, JobOutput};
use porthole_text::Mask;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::wire::fields::io_error;
use crate::{CheckpointId, CommandPolicy, Connection, RemoteError};

/// The longest command, in bytes. Linux takes no longer argument.
pub const MAX_COMMAND_BYTES: usize = 128_000;

/// A foreground command that prints more bytes than this is stopped.
pub const MAX_PRINTED_BYTES: u64 = 100_000_000;

/// Runs commands. Each ends with its owner, and so does all that it started.
#[async_trait]
pub trait Processes: Send + Sync {
    /// The sandbox's name, or why there is none and how to get one.
    async fn sandbox(&self) -> Result<&'static str, String>;

    /// The `$PORT` of a worktree's commands.
    async fn own_port(&self) -> Option<u16>;

    async fn survey(&self) -> Survey;

    /// Hides the secrets of the `.env` files, old values too. Commands' output has passed it.
    async fn mask(&self) -> Arc<Mask>;

    /// The program is looked up on the PATH, or by its path from the root.
    async fn has_program(&self, name: &str) -> Result<bool, ProcessError>;

    /// Whether its sandboxed commands share a loopback that no other workspace has.
    async fn has_private_network(&self) -> bool;

    /// Whether something listens on this port of the workspace's loopback. A private network does
    /// not count the machine's other programs.
    async fn listens_on(&self, port: u16) -> bool;

    /// The ports that are listened on in its private network. Without one, none are known.
    async fn private_ports(&self) -> Vec<u16>;

    /// Connects to a port of the workspace's loopback.
    async fn connect(&self, port: u16) -> Result<Box<dyn Connection>, ProcessError>;

    /// Gives a port of this machine's localhost that leads to `port` of the workspace's loopback.
    /// With `keep_number` the local port has the same number, where that is free.
    async fn forward(&self, port: u16, keep_number: bool) -> Result<u16, ProcessError>;

    /// Runs a command to its end, with no input. Dropping the future ends the command too.
    async fn run(&self, command: Command, watch: Watch<'_>) -> Result<Finished, ProcessError>;

    /// `variables` are added to its environment.
    async fn start_server(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server, ProcessError>;

    /// Starts another coding agent. Unlike a server, it runs in the workspace's network, and its
    /// writes are told to its checkpoint. Closing its input asks it to end, and its `errors` close
    /// when it has.
    async fn start_guest(
        &self,
        command: Command,
        variables: Vec<(String, String)>,
    ) -> Result<Server, ProcessError>;

    /// Listens on a free port of the real localhost of the workspace's machine.
    async fn listen(&self) -> Result<Listener, ProcessError>;

    /// Starts a shell for the person, outside the sandbox.
    async fn open_terminal(&self, shell: crate::Shell) -> Result<crate::Pty, ProcessError>;

    async fn start_job(&self, command: Command) -> Result<Job, ProcessError>;

    /// Changes when a job starts, prints its URL or ends.
    fn jobs(&self) -> watch::Receiver<Vec<Job>>;

    async fn job_output(&self, job: &JobId, from: u64) -> Result<JobOutput, ProcessError>;

    /// Returns when the job is gone. One that has already ended is left as it is.
    async fn kill_job(&self, job: &JobId) -> Result<(), ProcessError>;

    /// Ends every job and terminal, and returns when they are gone.
    async fn kill_all(&self);
}

/// What the project's own files say of its stack, and of how to check it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The frameworks and languages, such as "react 19".
    pub stack: Vec<String>,
    /// A command that would serve as its gate.
    pub gate: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    /// The command line, which bash runs.
    pub line: String,
    pub workdir: PathBuf,
    /// Without limits, or where there is no sandbox, the command runs unconfined.
    pub limits: Option<SandboxLimits>,
    /// Variables of Porthole's own environment that hold provider keys.
    pub secret_variables: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SandboxLimits {
    /// The command may reach any host, and the real localhost.
    pub network: bool,
    /// A rule denies some host, so its connections are judged even where it has the network.
    pub denies_hosts: bool,
    /// The command has the network where there is no private one, since a server needs it.
    pub falls_back_to_network: bool,
    #[serde(skip)]
    pub policy: CommandPolicy,
    /// The command gets the secrets of the `.env` files, and not just their plain settings.
    pub env_files: bool,
    pub env_file_access: EnvFileAccess,
    pub credentials: Credentials,
    /// Paths that the user or a rule opened for this command: outside the project, protected,
    /// or `.env` files.
    pub writable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    /// Paths that it may not change or create, though they lie where it may write.
    pub protected: Vec<PathBuf>,
    /// The checkpoint that is told which files it writes.
    pub checkpoint: Option<CheckpointId>,
    /// The command may not change the project.
    pub read_only: bool,
    pub settings_folders: Vec<SettingsFolder>,
}

/// A folder in which a guest keeps its settings, its sign-in and its sessions, such as `~/.claude`.
///
/// The guest gets a folder of the project's own in that place, so nothing that it writes there can
/// run outside the sandbox later. Only the entries that are named here are the user's real ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettingsFolder {
    pub path: PathBuf,
    /// The entries that it reads. A leading `*` is any start of a name.
    pub settings: Vec<String>,
    /// The files that it also writes, since a renewed token replaces the old one.
    pub sign_ins: Vec<String>,
}

/// Dropping it closes the port.
pub struct Listener {
    pub port: u16,
    pub connections: BoxStream<'static, Box<dyn Connection>>,
}

impl SandboxLimits {
    /// None of its connections is judged.
    pub fn is_unfiltered(&self) -> bool {
        self.network && !self.denies_hosts
    }
}

/// A program that is spoken to over its standard input and output.
pub struct Server {
    pub input: Box<dyn AsyncWrite + Send + Sync + Unpin>,
    pub output: Box<dyn AsyncRead + Send + Sync + Unpin>,
    pub errors: Box<dyn AsyncRead + Send + Sync + Unpin>,
    /// Dropping it ends the program.
    pub owner: Box<dyn std::any::Any + Send + Sync>,
}

/// How the caller follows a foreground command.
pub struct Watch<'a> {
    pub timeout: Duration,
    pub cancel: &'a CancellationToken,
    /// Gets the output as it comes. Of a flood it gets only samples.
    pub output: &'a (dyn Fn(&str) + Send + Sync),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finished {
    /// Standard output and error in the order of writing, without terminal escapes. The middle
    /// of a very long one is left out, and a line there says so.
    pub output: String,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The exit code as a shell gives it: 128 plus the signal's number after a signal.
    Exited(i32),
    TimedOut,
    Cancelled,
    /// The command printed more than [`MAX_PRINTED_BYTES`].
    Flooded,
}

#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum ProcessError {
    #[error("There is no job {0}. List the jobs to see their ids")]
    NoSuchJob(JobId),
    #[error("{0} jobs are running already. Kill one before starting another")]
    TooManyJobs(usize),
    #[error("{} is not a folder, so no command can run in it", .0.display())]
    NoWorkdir(PathBuf),
    #[error(
        "The command has {0} bytes, and the most is {MAX_COMMAND_BYTES}. \
         Write it to a file and run that"
    )]
    TooLong(usize),
    #[error("The command holds a NUL character, which no shell takes. Write it as \\0 in printf")]
    Nul,
    #[error("bash was not found on the PATH. Install it to run commands")]
    NoBash,
    #[error("The command could not be run: {0}")]
    Io(
        #[from]
        #[serde(with = "io_error")]
        io::Error,
    ),
    #[error(transparent)]
    #[serde(skip)]
    Remote(#[from] RemoteError),
}
