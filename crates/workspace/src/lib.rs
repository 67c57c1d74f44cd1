//! Files, search, processes, the sandbox and checkpoints, behind one trait, on this machine or
//! another.
//!
//! Nothing here knows of rules or sessions: callers come with resolved paths and a grant.

mod checkout;
mod checkpoints;
mod files;
mod gate;
mod git;
mod host;
mod local;
mod log;
mod network;
mod processes;
mod proof_edits;
mod remote;
mod search;
mod terminal;
mod wire;
mod worker;
mod worktree;

pub use checkout::*;
pub use checkpoints::*;
pub use files::*;
pub use gate::run_gate;
pub use git::*;
pub use host::*;
pub use local::worktrees::{
    Commit, CommittedFile, Copies, HookRun, HookStage, LocalWorktree, MovedWorktree, PackageCopy,
    PackageInstall, PullRequest, Repository, SetUpStart, WorkingFiles, WorktreeError,
    is_database_file, shared_packages,
};
pub use local::{
    LocalOptions, LocalWorkspace, blocking, clear_checkpoints, move_checkpoints, stored_checkpoints,
};
pub use log::ServerLog;
pub use network::{BrowserProxy, CommandPolicy, Connection, NetworkPolicy, SocketGuard};
pub use processes::*;
pub use proof_edits::*;
pub use remote::{
    Destination, Launcher, Mount, Remote, RemoteError, RemoteOptions, RemoteWorkspace,
    RemoteWorktree,
};
pub use search::*;
pub use terminal::{Pty, PtyEvent, Shell};
pub use worker::{WorkerError, run_worker};
pub use worktree::{Authorship, OutsideDatabase, Worktree, WorktreeReport};

/// The place where a project's files are and its commands run.
pub trait Workspace: Host + Files + Checkouts + Processes + Checkpoints {}

impl<T: Host + Files + Checkouts + Processes + Checkpoints> Workspace for T {}

/// This machine's time.
fn now() -> porthole_protocol::Millis {
    let elapsed = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(porthole_protocol::Millis::MAX)
}
