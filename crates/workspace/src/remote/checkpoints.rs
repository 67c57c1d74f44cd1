use std::sync::Arc;

use async_trait::async_trait;
use porthole_protocol::{Changes, FileChange, FileVersion, LateChange, Millis, SessionId};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use tokio::io::AsyncWriteExt;

use super::RemoteWorkspace;
use super::connection::Connection;
use crate::wire::{Call, CheckpointCall, Stream};
use crate::{Checkpoint, CheckpointError, Checkpoints, ProofEdits, ProofEditsUpdate, Scope};

type Result<T> = std::result::Result<T, CheckpointError>;

/// The worker keeps what it noted while the stream is open.
struct Snapshot {
    connection: Arc<Connection>,
    stream: Stream,
}

impl RemoteWorkspace {
    async fn on_checkpoints<T: DeserializeOwned>(&self, call: CheckpointCall) -> Result<T> {
        self.ask(|id| Call::Checkpoints(id, call)).await?
    }
}

#[async_trait]
impl Checkpoints for RemoteWorkspace {
    async fn checkpoint(&self, scope: Scope) -> Result<Checkpoint> {
        let open = self.open().await?;
        let connection = Arc::clone(&open.connection);
        let call = Call::Checkpoints(open.opened.id, CheckpointCall::Checkpoint(scope));
        let mut stream = connection.call(&call).await?;
        connection.receive::<Result<()>>(&mut stream).await??;
        Ok(Checkpoint(Box::new(Snapshot { connection, stream })))
    }

    async fn changes_since(&self, checkpoint: Checkpoint) -> Result<Changes> {
        let noted = checkpoint.0.downcast::<Snapshot>().map_err(|_| CheckpointError::Foreign)?;
        let Snapshot { connection, mut stream } = *noted;
        stream.write_u8(0).await.map_err(|error| connection.fault(error))?;
        connection.receive(&mut stream).await?
    }

    async fn late_changes(&self, session: &SessionId) -> Result<Vec<LateChange>> {
        let (mut changes, time_there): (Vec<LateChange>, Millis) =
            self.on_checkpoints(CheckpointCall::LateChanges(session.clone())).await?;
        let offset = crate::now() - time_there;
        for late in &mut changes {
            late.started += offset;
            late.at += offset;
        }
        Ok(changes)
    }

    async fn remaining(&self, made: &[FileChange]) -> Result<Vec<FileChange>> {
        self.on_checkpoints(CheckpointCall::Remaining(made.to_vec())).await
    }

    async fn restore(&self, changes: &[FileChange]) -> Result<Changes> {
        self.on_checkpoints(CheckpointCall::Restore(changes.to_vec())).await
    }

    async fn content(&self, version: &FileVersion) -> Result<Vec<u8>> {
        self.on_checkpoints(CheckpointCall::Content(version.clone())).await.map(ByteBuf::into_vec)
    }

    async fn prune(&self) -> Result<()> {
        self.on_checkpoints(CheckpointCall::Prune).await
    }

    async fn proof_edits(&self) -> Result<ProofEdits> {
        self.on_checkpoints(CheckpointCall::ProofEdits).await
    }

    async fn update_proof_edits(&self, update: ProofEditsUpdate) -> Result<()> {
        self.on_checkpoints(CheckpointCall::UpdateProofEdits(update)).await
    }
}
