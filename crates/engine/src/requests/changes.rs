use std::sync::Arc;

use porthole_agent::{Session, Timeline, net_changes};
use porthole_protocol::request::{
    ListChanges, ListDisplaced, ListUncertainChanges, Redo, RestoreDisplaced, RevertFile, Undo,
    UndoChosen,
};
use porthole_protocol::{
    Author, ChangeKind, Changes, Displaced, ErrorCode, FileChange, FileDiff, FileVersion, Record,
    SessionId,
};
use porthole_workspace::{CheckpointError, Workspace, display_path};

use crate::{Engine, Handle, Result, failure};

/// Past this many files, the list names the rest without their lines.
const MAX_DIFFS: usize = 300;

impl Handle for ListChanges {
    async fn handle(self, engine: &Engine) -> Result<Vec<FileDiff>> {
        let workspace = engine.workspace_of(&self.session).await?;
        let records = engine.store.records(&self.session, 0).await?;
        let made = timeline(workspace.as_ref(), &self.session, &records).await?.standing_changes(0);
        let remaining = workspace.remaining(&made).await.map_err(failure(ErrorCode::Files))?;
        Ok(diffs(workspace.as_ref(), remaining).await)
    }
}

impl Handle for ListUncertainChanges {
    async fn handle(self, engine: &Engine) -> Result<Vec<FileDiff>> {
        if !self.scope.has_files() {
            return Ok(Vec::new());
        }
        let workspace = engine.workspace_of(&self.session).await?;
        let records = engine.store.records(&self.session, 0).await?;
        let timeline = timeline(workspace.as_ref(), &self.session, &records).await?;
        let mut made = timeline.standing_changes(timeline.turn_to_undo(self.turn, self.scope)?);
        made.retain(|change| change.author == Author::Unknown);
        Ok(diffs(workspace.as_ref(), net_changes(&made)).await)
    }
}

impl Handle for Undo {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let Self { session, turn, scope } = self;
        UndoChosen { session, turn, scope, chosen: Vec::new() }.handle(engine).await
    }
}

impl Handle for UndoChosen {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock(&self.session).await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        let chosen = self.chosen.iter().map(|path| workspace.root().join(path)).collect();
        session.undo(workspace.as_ref(), self.turn, self.scope, &chosen).await
    }
}

impl Handle for Redo {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock(&self.session).await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        session.redo(workspace.as_ref()).await
    }
}

impl Handle for RevertFile {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock(&self.session).await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        session.revert_file(workspace.as_ref(), &workspace.root().join(self.path)).await
    }
}

impl Handle for ListDisplaced {
    async fn handle(self, engine: &Engine) -> Result<Vec<Displaced>> {
        let records = engine.store.records(&self.session, 0).await?;
        let listed = |(record, files): (&Record, &[FileChange])| Displaced {
            seq: record.seq,
            at: record.at,
            paths: files.iter().map(|file| file.path.clone()).collect(),
        };
        Ok(Timeline::new(&records).displacements().map(listed).collect())
    }
}

impl Handle for RestoreDisplaced {
    async fn handle(self, engine: &Engine) -> Result<Changes> {
        let _opening = engine.turns.opening.lock(&self.session).await;
        let (session, workspace) = engine.open_with_workspace(&self.session).await?;
        let paths: Vec<_> = self.paths.iter().map(|path| workspace.root().join(path)).collect();
        session.restore_displaced(workspace.as_ref(), self.seq, &paths).await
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

async fn timeline<'a>(
    workspace: &dyn Workspace,
    session: &SessionId,
    records: &'a [Record],
) -> Result<Timeline<'a>> {
    let late = workspace.late_changes(session).await.map_err(failure(ErrorCode::Files))?;
    Ok(Timeline::new(records).with_late_changes(late))
}

async fn diffs(workspace: &dyn Workspace, changes: Vec<FileChange>) -> Vec<FileDiff> {
    let mut diffs = Vec::new();
    for change in changes {
        let name = display_path(workspace.root(), &change.path);
        diffs.push(if diffs.len() < MAX_DIFFS {
            let shown = diff(workspace, &name, &change).await;
            shown.unwrap_or_else(|error| without_lines(name, &change, error.to_string()))
        } else {
            without_lines(name, &change, format!("only {MAX_DIFFS} files show their lines"))
        });
    }
    diffs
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
