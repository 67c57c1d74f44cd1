//! The calls. One that is named after a trait's method is answered with that method's result.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use porthole_protocol::{Endpoint, FileChange, FileVersion, Job, JobId, SessionId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::fields::any_path;
use crate::local::worktrees::{PackageInstall, RepoConfig, SetUpStart};
use crate::{
    Authorship, Command, FileWrite, Finished, GitChange, GitQuery, Grep, LocalOptions, Machine,
    ProcessError, ProofEditsUpdate, Scope,
};

#[derive(Serialize, Deserialize)]
pub(crate) enum Call {
    /// Answered with [`Opened`], and then with each new [`JobList`]. The workspace lasts as long as
    /// this stream.
    Open(Opening),
    Files(WorkspaceId, FileCall),
    Processes(WorkspaceId, ProcessCall),
    Checkpoints(WorkspaceId, CheckpointCall),
    /// The stream becomes a connection to that port on the workspace's loopback, after a result.
    Connect(WorkspaceId, u16),
    Worktree(WorktreeLocation, WorktreeCall),
}

pub(crate) type WorkspaceId = u64;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Opening {
    /// The root may begin with `~`, and the checkpoint folder may be relative to the worker's own.
    pub options: LocalOptions,
    pub own_port: bool,
    pub variables: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opened {
    pub id: WorkspaceId,
    pub root: PathBuf,
    pub machine: Machine,
    pub sandbox: Result<String, String>,
    pub has_private_network: bool,
}

/// Lists come by several streams, and the higher number is the newer.
#[derive(Serialize, Deserialize)]
pub(crate) struct JobList {
    pub number: u64,
    pub jobs: Vec<Job>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AnyPath(#[serde(with = "any_path")] pub PathBuf);

#[derive(Serialize, Deserialize)]
pub(crate) enum FileCall {
    Resolve(AnyPath),
    Stat(AnyPath),
    Read { path: AnyPath, limit: u64 },
    ReadAfter { path: AnyPath, skip: usize, limit: u64 },
    Write(Vec<FileWrite>),
    List(PathBuf),
    Glob { folder: PathBuf, pattern: String },
    Grep(Grep),
    Find { query: String, limit: usize },
    Fingerprint(Vec<PathBuf>),
    Branch,
    Checkout,
    RunGit(crate::GitRun),
    Stamps(Vec<String>),
    GitFiles { change: GitChange, path: PathBuf },
    Git { query: GitQuery, path: PathBuf },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ProcessCall {
    OwnPort,
    Survey,
    /// Answered with the secrets that the mask knows.
    Mask,
    HasProgram(String),
    ListensOn(u16),
    PrivatePorts,
    /// Answered with an id for one command. Until that has ended, the worker sends each of its
    /// [`PolicyQuery`]s on this stream with a number, which comes back with a [`PolicyAnswer`].
    LendPolicy,
    /// Answered with [`Progress`]. One more byte on the stream cancels the command.
    Run {
        command: Command,
        timeout: Duration,
        policy: Option<PolicyId>,
    },
    /// After the result come [`Printed`] messages, and what is sent is the server's input.
    StartServer {
        command: Command,
        variables: Vec<(String, String)>,
    },
    /// Goes on like `StartServer`.
    StartGuest {
        command: Command,
        variables: Vec<(String, String)>,
        policy: Option<PolicyId>,
    },
    /// Answered with a port, which stays open as long as the stream. A number follows for each
    /// connection to it.
    Listen,
    /// The stream becomes the connection that `Listen` gave this number.
    Accept(u64),
    /// After the result, the stream carries the terminal.
    OpenTerminal(crate::Shell, Option<PolicyId>),
    JobOutput {
        job: JobId,
        from: u64,
    },
    /// These three are answered with their result and a [`JobList`].
    StartJob(Command, Option<PolicyId>),
    KillJob(JobId),
    KillAll,
}

pub(crate) type PolicyId = u64;

#[derive(Serialize, Deserialize)]
pub(crate) enum PolicyQuery {
    StartService(u16),
    Permit(Endpoint),
}

pub(crate) type PolicyAnswer = Option<Result<(), String>>;

#[derive(Serialize, Deserialize)]
pub(crate) enum Progress {
    Output(String),
    Ended(Result<Finished, ProcessError>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Printed {
    Output(ByteBuf),
    Errors(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum CheckpointCall {
    /// The stream stands for the checkpoint. One more byte on it asks for the changes since.
    Checkpoint(Scope),
    /// Answered with the worker's time too, since the two clocks may differ.
    LateChanges(SessionId),
    Remaining(Vec<FileChange>),
    Restore(Vec<FileChange>),
    Content(FileVersion),
    Prune,
    ProofEdits,
    UpdateProofEdits(ProofEditsUpdate),
}

/// Where a worktree is. Its repository lies beside it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WorktreeLocation {
    pub folder: PathBuf,
    pub prefix: PathBuf,
    pub branch: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum WorktreeCall {
    /// Makes the repository if it is missing. Answered with the commits that it has refs to.
    Prepare(RepoConfig),
    HasCommit(String),
    /// A git pack follows on the stream, and the result comes after its end.
    TakePack {
        tip: String,
    },
    /// Answered with a git pack and nothing else.
    GivePack {
        wanted: String,
        known: Vec<String>,
    },
    IsIntact,
    Ensure {
        start: String,
        copies: Vec<CopiedFile>,
    },
    IsSetUp,
    ForgetSetUp,
    BeginSetUp,
    EndSetUp {
        start: SetUpStart,
        succeeded: bool,
    },
    CopyPackages(PackageInstall),
    SharePackages(PackageInstall),
    Remove,
    Discard,
    Snapshot,
    Commit(String),
    MoveTo(String),
    StartMerge {
        ours: String,
        theirs: String,
    },
    Unresolved,
    StageForHooks(crate::HookStage),
    Unstage,
    Attribute(Authorship),
    Report,
}

/// An untracked file that a worktree needs, such as `.env`.
#[derive(Serialize, Deserialize)]
pub(crate) struct CopiedFile {
    pub name: AnyPath,
    pub mode: u32,
    pub content: ByteBuf,
}
