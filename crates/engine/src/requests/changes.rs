use std::sync::Arc;

use porthole_agent::{Session, Timeline};
use porthole_protocol::request::{ListChanges, Redo, RevertFile, Undo};
use porthole_protocol::{ChangeKind, Changes, FileChange, FileDiff, FileVersion, SessionId};
use porthole_workspace::{CheckpointError, Workspace, display_path};

use crate::{Engine, Handle, Result};

/// Past this many files, the list names the rest without their lines.
const MAX_DIFFS: usize = 300;

impl Handle for ListChanges {
    async fn handle(self, engine: &Engine) -> Result<Vec<FileDiff>> {
        let workspace = engine.workspace_of(&self.session).await?;
        let records = engine.store.records(&self.session, 0).await?;
        let mut diffs = Vec::new();
        for change in Timeline::new(&records).net_changes(0) {
            let name = display_path(workspace.root(), &change.path);
            diffs.push(if diffs.len() < MAX_DIFFS {
                let shown = diff(workspace.as_ref(), &name, &change).await;
                shown.unwrap_or_else(|error| without_lines(name, &change, error.to_string()))
            } else {
                without_lines(name, &change, format!("only {MAX_DIFFS} files show their lines"))
            });
        }
        Ok(diffs)
    }
}

impl Handle for Undo {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock().await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        session.undo(workspace.as_ref(), self.turn, self.scope).await
    }
}

impl Handle for Redo {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock().await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        session.redo(workspace.as_ref()).await
    }
}

impl Handle for RevertFile {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock().await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        session.revert_file(workspace.as_ref(), &workspace.root().join(self.path)).await
    }
}

impl Engine {
    async fn workspace_of(&self, session: &SessionId) -> Result<Arc<dyn Workspace>> {
        let workspace = self.workspace_for(session).await?;
        workspace.machine().await?;
        Ok(workspace)
    }

    async fn open_with_workspace(&self, id: &SessionId) -> Result<(Session, Arc<dyn Workspace>)> {
        let workspace = self.workspace_of(id).await?;
        Ok((self.open_session(id).await?, workspace))
    }
}

async fn diff(
    workspace: &dyn Workspace,
    name: &str,
    change: &FileChange,
) -> std::result::Result<FileDiff, CheckpointError> {
    let before = content(workspace, change.before.as_ref()).await?;
    let after = content(workspace, change.after.as_ref()).await?;
    Ok(porthole_text::diff(name, before.as_deref(), after.as_deref()))
}

async fn content(
    workspace: &dyn Workspace,
    version: Option<&FileVersion>,
) -> std::result::Result<Option<Vec<u8>>, CheckpointError> {
    match version {
        Some(version) => workspace.content(version).await.map(Some),
        None => Ok(None),
    }
}

fn without_lines(path: String, change: &FileChange, why: String) -> FileDiff {
    let kind = match (&change.before, &change.after) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    FileDiff { path, kind, added: 0, removed: 0, hunks: Vec::new(), omitted: Some(why) }
}
