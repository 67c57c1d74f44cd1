use std::any::Any;
use std::io;
use std::path::PathBuf;

use async_trait::async_trait;
use porthole_protocol::{Changes, FileChange, FileVersion, LateChange, SessionId};
use serde::{Deserialize, Serialize};

use crate::wire::fields::io_error;
use crate::{ProofEdits, ProofEditsUpdate, RemoteError};

/// Keeps versions of files in a shadow store, apart from the project and its git.
#[async_trait]
pub trait Checkpoints: Send + Sync {
    /// Notes the files' state before a call changes them.
    async fn checkpoint(&self, scope: Scope) -> Result<Checkpoint, CheckpointError>;

    async fn changes_since(&self, checkpoint: Checkpoint) -> Result<Changes, CheckpointError>;

    /// What the session's commands wrote and `changes_since` did not give, the oldest first.
    async fn late_changes(&self, session: &SessionId) -> Result<Vec<LateChange>, CheckpointError>;

    /// What is left on disk of these changes, a file once: from the file without them, to the file
    /// as it is now.
    async fn remaining(&self, made: &[FileChange]) -> Result<Vec<FileChange>, CheckpointError>;

    /// Applies the changes in order. Where a file is no longer at `before`, the two changes are
    /// merged, or the file is skipped if they collide. Gives what really changed, a file once.
    async fn restore(&self, changes: &[FileChange]) -> Result<Changes, CheckpointError>;

    async fn content(&self, version: &FileVersion) -> Result<Vec<u8>, CheckpointError>;

    /// Drops old versions. Call it when a project opens: it works once a day at most, and never
    /// while another workspace or process is using the store.
    async fn prune(&self) -> Result<(), CheckpointError>;

    /// What foreground commands did to the proofs. For jobs and servers they are read-only.
    async fn proof_edits(&self) -> Result<ProofEdits, CheckpointError>;

    async fn update_proof_edits(&self, update: ProofEditsUpdate) -> Result<(), CheckpointError>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Scope {
    /// Costs the same in a project of any size.
    Paths(Vec<PathBuf>),
    /// All that is not ignored, and these paths: for a command, which may change anything. Where
    /// the sandbox tells what the commands with this `id` write, the changes are only theirs.
    /// A guest outlasts one checkpoint: take the next with the same `id` before the last is used up.
    Project { also: Vec<PathBuf>, id: CheckpointId, session: SessionId },
}

/// Ties commands to the checkpoint that was taken for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CheckpointId([u8; 16]);

impl CheckpointId {
    pub fn generate() -> Self {
        Self(uuid::Uuid::new_v4().into_bytes())
    }
}

/// The state of some files, in a form that only the workspace that noted it understands.
#[derive(Debug)]
pub struct Checkpoint(pub Box<dyn Any + Send + Sync>);

#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum CheckpointError {
    #[error(
        "The checkpoints in {} cannot be used: {source}. Check its permissions and the free space",
        folder.display()
    )]
    Store {
        folder: PathBuf,
        #[serde(with = "io_error")]
        source: io::Error,
    },
    #[error("This version of the file is no longer kept: old checkpoints are pruned")]
    Gone,
    #[error("The file is larger than {megabytes} MB")]
    TooLarge { megabytes: u64 },
    #[error("The disk is full, so not all files were put back. Make room, then do it again")]
    DiskFull,
    #[error("The checkpoint was made by another kind of workspace")]
    Foreign,
    #[error(transparent)]
    #[serde(skip)]
    Remote(#[from] RemoteError),
}
