//! Answers each call from a workspace on the worker's own machine.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::TryFutureExt;
use parking_lot::Mutex;
use serde::Serialize;
use serde_bytes::ByteBuf;
use tokio::io::AsyncReadExt;

use super::policies::Policies;
use super::{PRIVATE, processes, worktrees};
use crate::wire::{
    self, AnyPath, Call, CheckpointCall, FileCall, JobList, Opened, Opening, Stream, WorkspaceId,
};
use crate::{Checkouts, Checkpoints, FileError, Files, LocalWorkspace, Machine, Processes};

pub(super) struct Worker {
    folder: PathBuf,
    last_id: AtomicU64,
    open: Mutex<HashMap<WorkspaceId, Arc<Open>>>,
}

pub(super) struct Open {
    pub workspace: LocalWorkspace,
    pub policies: Policies,
    pub arrivals: super::arrivals::Arrivals,
    lists_made: Mutex<u64>,
}

impl Worker {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, last_id: AtomicU64::new(0), open: Mutex::default() }
    }

    /// Answering fails only where Porthole has stopped listening.
    pub async fn answer(self: Arc<Self>, mut stream: Stream) -> io::Result<()> {
        match wire::receive(&mut stream).await? {
            Call::Open(opening) => self.hold_open(opening, stream).await,
            Call::Files(id, call) => files(&self.get(id)?.workspace, call, stream).await,
            Call::Processes(id, call) => processes::answer(&*self.get(id)?, call, stream).await,
            Call::Checkpoints(id, call) => {
                checkpoints(&self.get(id)?.workspace, call, stream).await
            }
            Call::Connect(id, port) => connect(self.get(id)?, port, stream).await,
            Call::Worktree(place, call) => worktrees::answer(place, call, stream).await,
        }
    }

    pub async fn end_jobs(&self) {
        let all: Vec<Arc<Open>> = self.open.lock().drain().map(|(_, open)| open).collect();
        futures::future::join_all(all.iter().map(|open| open.workspace.kill_all())).await;
    }

    fn get(&self, id: WorkspaceId) -> io::Result<Arc<Open>> {
        self.open.lock().get(&id).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    async fn hold_open(&self, opening: Opening, mut stream: Stream) -> io::Result<()> {
        let Opening { mut options, own_port, variables } = opening;
        let private = PRIVATE.map(|name| self.folder.join(name)).to_vec();
        options.hidden.extend(private.clone());
        options.checkpoint_folder = self.folder.join(options.checkpoint_folder);
        if let (Ok(in_home), Some(home)) = (options.root.strip_prefix("~"), std::env::home_dir()) {
            options.root = home.join(in_home);
        }
        let workspace = match LocalWorkspace::open_with_variables(options, own_port, variables) {
            Ok(workspace) => workspace,
            Err(error) => return wire::send(&mut stream, &Err::<Opened, _>(error)).await,
        };
        // Pruning runs once a day at most, and a failure costs only disk space.
        let _ = workspace.prune().await;
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let opened = Opened {
            id,
            root: workspace.root().to_owned(),
            machine: Machine { private, ..Machine::this() },
            sandbox: workspace.sandbox().await.map(str::to_owned),
            has_private_network: workspace.has_private_network().await,
        };
        let open = Arc::new(Open {
            arrivals: Default::default(),
            workspace,
            policies: Policies::default(),
            lists_made: Mutex::default(),
        });
        self.open.lock().insert(id, Arc::clone(&open));
        let told = open.stream_jobs(opened, stream).await;
        open.workspace.kill_all().await;
        self.open.lock().remove(&id);
        told
    }
}

impl Open {
    pub fn job_list(&self) -> JobList {
        let mut made = self.lists_made.lock();
        *made += 1;
        JobList { number: *made, jobs: self.workspace.jobs().borrow().clone() }
    }

    async fn stream_jobs(&self, opened: Opened, mut stream: Stream) -> io::Result<()> {
        let mut jobs = self.workspace.jobs();
        wire::send(&mut stream, &Ok::<_, FileError>(opened)).await?;
        loop {
            tokio::select! {
                _ = jobs.changed() => wire::send(&mut stream, &self.job_list()).await?,
                () = wire::closed(&mut stream) => return Ok(()),
            }
        }
    }
}

/// The work is dropped if Porthole drops the call.
pub(super) async fn reply(
    mut stream: Stream,
    work: impl Future<Output = impl Serialize + Sync>,
) -> io::Result<()> {
    tokio::select! {
        biased;
        answer = work => wire::send(&mut stream, &answer).await,
        () = wire::closed(&mut stream) => Ok(()),
    }
}

async fn files(files: &LocalWorkspace, call: FileCall, stream: Stream) -> io::Result<()> {
    match call {
        FileCall::Resolve(path) => reply(stream, files.resolve(&path.0).map_ok(AnyPath)).await,
        FileCall::Stat(path) => reply(stream, files.stat(&path.0)).await,
        FileCall::Read { path, limit } => {
            reply(stream, files.read(&path.0, limit).map_ok(ByteBuf::from)).await
        }
        FileCall::ReadAfter { path, skip, limit } => {
            reply(stream, files.read_after(&path.0, skip, limit).map_ok(ByteBuf::from)).await
        }
        FileCall::Write(writes) => reply(stream, files.write(writes)).await,
        FileCall::List(folder) => reply(stream, files.list(&folder)).await,
        FileCall::Glob { folder, pattern } => {
            reply(stream, files.glob(&folder, &pattern).map_ok(|found| found.map(AnyPath))).await
        }
        FileCall::Grep(grep) => reply(stream, files.grep(grep)).await,
        FileCall::Find { query, limit } => reply(stream, files.find(&query, limit)).await,
        FileCall::Fingerprint(except) => reply(stream, files.fingerprint(except)).await,
        FileCall::Branch => reply(stream, files.branch()).await,
        FileCall::Checkout => reply(stream, files.checkout()).await,
        FileCall::RunGit(run) => reply(stream, files.run_git(run)).await,
        FileCall::Stamps(paths) => reply(stream, files.file_stamps(paths)).await,
        FileCall::GitFiles { change, path } => reply(stream, files.git_files(change, &path)).await,
        FileCall::Git { query, path } => reply(stream, files.git(query, &path)).await,
    }
}

async fn checkpoints(
    workspace: &LocalWorkspace,
    call: CheckpointCall,
    mut stream: Stream,
) -> io::Result<()> {
    match call {
        CheckpointCall::Checkpoint(scope) => {
            let taken = workspace.checkpoint(scope).await;
            wire::send(&mut stream, &taken.as_ref().map(drop)).await?;
            let Ok(checkpoint) = taken else { return Ok(()) };
            stream.read_u8().await?;
            reply(stream, workspace.changes_since(checkpoint)).await
        }
        CheckpointCall::LateChanges(session) => {
            reply(stream, workspace.late_changes(&session).map_ok(|late| (late, crate::now())))
                .await
        }
        CheckpointCall::Remaining(made) => reply(stream, workspace.remaining(&made)).await,
        CheckpointCall::Restore(changes) => reply(stream, workspace.restore(&changes)).await,
        CheckpointCall::Content(version) => {
            reply(stream, async { workspace.content(&version).await.map(ByteBuf::from) }).await
        }
        CheckpointCall::Prune => reply(stream, workspace.prune()).await,
        CheckpointCall::ProofEdits => reply(stream, workspace.proof_edits()).await,
        CheckpointCall::UpdateProofEdits(update) => {
            reply(stream, workspace.update_proof_edits(update)).await
        }
    }
}

async fn connect(open: Arc<Open>, port: u16, mut stream: Stream) -> io::Result<()> {
    let connected = open.workspace.connect(port).await;
    drop(open);
    wire::send(&mut stream, &connected.as_ref().map(drop)).await?;
    if let Ok(server) = connected {
        crate::network::relay(server, stream).await;
    }
    Ok(())
}
