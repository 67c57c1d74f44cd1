use std::sync::Arc;

use porthole_protocol::request::{
    ListChanges, ListDisplaced, ListUncertainChanges, Redo, RestoreDisplaced, RevertFile, Undo,
    UndoChosen,
};
use porthole_protocol::{
    Author, Card, ChangeKind, Changes, Displaced, ErrorCode, FileChange, FileDiff, FileVersion,
    Handle, Record, Seq, SessionId, SkippedFile, UndoScope, failure,
};
use porthole_session::{Sessions, Timeline, net_changes};
use porthole_store::Store;
use porthole_workspace::{CheckpointError, Workspace, display_path};
use porthole_worktrees::Worktrees;

use crate::Result;
use crate::rewind::Rewind;

/// Past this many files, the list names the rest without their lines.
const MAX_DIFFS: usize = 300;

#[derive(Clone)]
pub struct SessionChanges {
    pub store: Store,
    pub sessions: Sessions,
    pub worktrees: Worktrees,
}

impl Handle<SessionChanges> for ListChanges {
    async fn handle(self, changes: &SessionChanges) -> Result<Vec<FileDiff>> {
        let workspace = changes.workspace_of(&self.session).await?;
        let remaining = changes.remaining(&self.session, false, None).await?;
        Ok(diffs(workspace.as_ref(), remaining).await)
    }
}

impl Handle<SessionChanges> for ListUncertainChanges {
    async fn handle(self, changes: &SessionChanges) -> Result<Vec<FileDiff>> {
        if !self.scope.has_files() {
            return Ok(Vec::new());
        }
        let workspace = changes.workspace_of(&self.session).await?;
        let records = changes.store.records(&self.session, 0).await?;
        let timeline = timeline(workspace.as_ref(), &self.session, &records).await?;
        let mut made = timeline.applied_changes(timeline.turn_to_undo(self.turn, self.scope)?);
        made.retain(|change| change.author == Author::Unknown);
        Ok(diffs(workspace.as_ref(), net_changes(&made)).await)
    }
}

impl Handle<SessionChanges> for Undo {
    async fn handle(self, changes: &SessionChanges) -> Result<Changes> {
        let Self { session, turn, scope } = self;
        UndoChosen { session, turn, scope, chosen: Vec::new() }.handle(changes).await
    }
}

impl Handle<SessionChanges> for UndoChosen {
    async fn handle(self, changes: &SessionChanges) -> Result<Changes> {
        let _lock = changes.sessions.locks.lock(&self.session).await;
        let (session, workspace) = changes.open_with_workspace(&self.session).await?;
        let chosen = self.chosen.iter().map(|path| workspace.root().join(path)).collect();
        let restored = session.undo(workspace.as_ref(), self.turn, self.scope, &chosen).await?;
        changes.outdate_evidence(&self.session, restored).await
    }
}

impl Handle<SessionChanges> for Redo {
    async fn handle(self, changes: &SessionChanges) -> Result<Changes> {
        let _lock = changes.sessions.locks.lock(&self.session).await;
        let (session, workspace) = changes.open_with_workspace(&self.session).await?;
        let restored = session.redo(workspace.as_ref()).await?;
        changes.outdate_evidence(&self.session, restored).await
    }
}

impl Handle<SessionChanges> for RevertFile {
    async fn handle(self, changes: &SessionChanges) -> Result<Changes> {
        let _lock = changes.sessions.locks.lock(&self.session).await;
        let (session, workspace) = changes.open_with_workspace(&self.session).await?;
        let restored =
            session.revert_file(workspace.as_ref(), &workspace.root().join(self.path)).await?;
        changes.outdate_evidence(&self.session, restored).await
    }
}

impl Handle<SessionChanges> for ListDisplaced {
    async fn handle(self, changes: &SessionChanges) -> Result<Vec<Displaced>> {
        let records = changes.store.records(&self.session, 0).await?;
        let listed = |(record, files): (&Record, &[FileChange])| Displaced {
            seq: record.seq,
            at: record.at,
            paths: files.iter().map(|file| file.path.clone()).collect(),
        };
        Ok(Timeline::new(&records).displacements().map(listed).collect())
    }
}

impl Handle<SessionChanges> for RestoreDisplaced {
    async fn handle(self, changes: &SessionChanges) -> Result<Changes> {
        let _lock = changes.sessions.locks.lock(&self.session).await;
        let (session, workspace) = changes.open_with_workspace(&self.session).await?;
        let paths: Vec<_> = self.paths.iter().map(|path| workspace.root().join(path)).collect();
        let restored = session.restore_displaced(workspace.as_ref(), self.seq, &paths).await?;
        changes.outdate_evidence(&self.session, restored).await
    }
}

impl SessionChanges {
    /// Undoes all of a session's changes to files. Gives the files that had to be left as they are.
    pub async fn undo_all_files(&self, session: &SessionId) -> Result<Vec<SkippedFile>> {
        let (records, scope) = (self.store.records(session, 0).await?, UndoScope::Files);
        let turn = Timeline::new(&records).undoable_turns(scope).first().copied();
        if turn.is_none() {
            return Ok(Vec::new());
        }
        Ok(Undo { session: session.clone(), turn, scope }.handle(self).await?.skipped)
    }

    /// What is left on disk of the changes of a session or its last turn, in all files or in one.
    pub async fn remaining(
        &self,
        session: &SessionId,
        is_of_last_turn: bool,
        path: Option<&str>,
    ) -> Result<Vec<FileChange>> {
        let workspace = self.workspace_of(session).await?;
        let records = self.store.records(session, 0).await?;
        let timeline = timeline(workspace.as_ref(), session, &records).await?;
        let last_turn = timeline.undoable_turns(UndoScope::Conversation).pop();
        let since = if is_of_last_turn { last_turn.unwrap_or(Seq::MAX) } else { 0 };
        let mut made = timeline.applied_changes(since);
        if let Some(path) = path {
            let path = workspace.root().join(path);
            made.retain(|change| change.path == path);
        }
        workspace.remaining(&made).await.map_err(failure(ErrorCode::Files))
    }

    /// Gives `restored` back.
    async fn outdate_evidence(&self, session: &SessionId, restored: Changes) -> Result<Changes> {
        if !restored.files.is_empty() {
            self.outdate_evidence_of(session).await?;
        }
        Ok(restored)
    }

    /// A card's evidence is not about files that the user has changed in its chat.
    pub async fn outdate_evidence_of(&self, session: &SessionId) -> Result<()> {
        let project = self.store.session(session).await?.project;
        if let Some(card) = self.store.card_of_session(&project, session).await? {
            let mark = |card: &mut Card| {
                if let Some(evidence) = &mut card.run.evidence {
                    porthole_card::evidence::compare_files(evidence, false);
                    // Also where it was marked already, so that the board compares the files again.
                    card.updated = porthole_store::now();
                }
            };
            self.store.update_card(&card.id, mark).await?;
        }
        Ok(())
    }

    async fn workspace_of(&self, session: &SessionId) -> Result<Arc<dyn Workspace>> {
        let workspace = self.worktrees.workspace_for(session).await?;
        workspace.machine().await?;
        Ok(workspace)
    }

    async fn open_with_workspace(&self, id: &SessionId) -> Result<(Rewind, Arc<dyn Workspace>)> {
        let root = self.store.session(id).await?.project;
        // Undo also works while the project's config is broken.
        if let Ok(project) = self.worktrees.project_for(&root, Some(id)).await {
            self.worktrees.check_has_worktree(&project, id).await?;
        }
        let workspace = self.workspace_of(id).await?;
        Ok((Rewind(self.sessions.open(id).await?), workspace))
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
