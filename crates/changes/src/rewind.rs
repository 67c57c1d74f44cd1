//! Undo, redo, revert and restore. Each consumes its session, whose context it has outdated.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use porthole_protocol::{
    Author, Changes, ErrorCode, Event, Failure, FileChange, Record, Seq, SkippedFile, UndoScope,
    bad_request,
};
use porthole_session::{Session, Timeline, net_changes};
use porthole_workspace::{CheckpointError, Workspace};

const NOT_CHOSEN: &str = "it changed while a tool ran, and someone else may have written it";

pub(crate) struct Rewind(pub Session);

impl Rewind {
    /// Takes back `turn` and all later turns; without one, the last. Of the changes whose author is
    /// unknown, it takes back only those to the `chosen` files.
    pub async fn undo(
        self,
        workspace: &dyn Workspace,
        turn: Option<Seq>,
        scope: UndoScope,
        chosen: &HashSet<PathBuf>,
    ) -> Result<Changes, Failure> {
        let records = if scope.has_files() {
            self.records_with_late_changes(workspace).await?
        } else {
            self.0.store().records(self.0.id(), 0).await?
        };
        let timeline = Timeline::new(&records);
        let turn = timeline.turn_to_undo(turn, scope)?;
        let mut changes = Changes::default();
        if scope.has_files() {
            let is_taken =
                |file: &FileChange| file.author != Author::Unknown || chosen.contains(&file.path);
            let (taken, left): (Vec<_>, _) =
                timeline.applied_changes(turn).into_iter().partition(is_taken);
            changes = reverse(workspace, &taken).await?;
            add_files_already_back(&mut changes, &net_changes(&taken));
            let left: BTreeSet<_> = left.into_iter().map(|file| file.path).collect();
            let skip = |path| SkippedFile { path, reason: NOT_CHOSEN.to_owned() };
            changes.skipped.extend(left.into_iter().map(skip));
            changes.skipped.extend(timeline.skipped_files(turn));
        }
        self.0.record(Event::Undone { turn, scope, changes: changes.clone() }).await?;
        Ok(changes)
    }

    pub async fn redo(self, workspace: &dyn Workspace) -> Result<Changes, Failure> {
        let records = self.0.store().records(self.0.id(), 0).await?;
        let Some((undo, undone)) = Timeline::new(&records).redoable() else {
            return Err(bad_request(
                "There is nothing to redo. An undo can be redone until the next turn. After that, \
                 restore its files",
            ));
        };
        let changes = reverse(workspace, &undone.files).await?;
        self.0.record(Event::Redone { undo, changes: changes.clone() }).await?;
        Ok(changes)
    }

    pub async fn revert_file(
        self,
        workspace: &dyn Workspace,
        path: &Path,
    ) -> Result<Changes, Failure> {
        let records = self.records_with_late_changes(workspace).await?;
        let mut standing = Timeline::new(&records).applied_changes(0);
        standing.retain(|file| file.path == path);
        if standing.is_empty() {
            return Err(bad_request(format!("This session has not changed {}", path.display())));
        }
        let changes = reverse(workspace, &standing).await?;
        // A file that was left as it is stays among the session's changes.
        if changes.skipped.is_empty() {
            let event = Event::FileReverted { path: path.to_owned(), changes: changes.clone() };
            self.0.record(event).await?;
        }
        Ok(changes)
    }

    /// Brings back what the undo or revert at `seq` displaced: in `paths`, or without any in all
    /// of its files. A version that collides with later edits is put beside its file.
    pub async fn restore_displaced(
        self,
        workspace: &dyn Workspace,
        seq: Seq,
        paths: &[PathBuf],
    ) -> Result<Changes, Failure> {
        let records = self.0.store().records(self.0.id(), 0).await?;
        let timeline = Timeline::new(&records);
        let Some((_, displacing)) = timeline.displacements().find(|(record, _)| record.seq == seq)
        else {
            return Err(bad_request("No undo or revert with that number has displaced a file"));
        };
        let mut files = displacing.to_vec();
        if let Some(other) = paths.iter().find(|path| files.iter().all(|it| it.path != **path)) {
            return Err(bad_request(format!(
                "That undo or revert did not change {}",
                other.display()
            )));
        }
        files.retain(|file| paths.is_empty() || paths.contains(&file.path));
        let mut changes = reverse(workspace, &files).await?;
        for skipped in &mut changes.skipped {
            let Some(file) = files.iter().find(|it| it.path == skipped.path && it.before.is_some())
            else {
                continue;
            };
            let path = path_beside(&file.path, seq);
            let copy = FileChange { path: path.clone(), after: None, ..file.clone() };
            let copied = reverse(workspace, &[copy]).await?;
            if copied.skipped.is_empty() {
                let name = path.file_name().unwrap_or_default().display();
                skipped.reason += &format!(". The displaced version is beside it, as {name}");
                changes.files.extend(copied.files);
            }
        }
        self.0.record(Event::FilesRestored { changes: changes.clone() }).await?;
        Ok(changes)
    }

    /// Logs what jobs and cut-off commands wrote, so that the log tells which of it is taken back.
    async fn records_with_late_changes(
        &self,
        workspace: &dyn Workspace,
    ) -> Result<Vec<Record>, Failure> {
        let records = self.0.store().records(self.0.id(), 0).await?;
        let late = workspace.late_changes(self.0.id()).await.map_err(files_failure)?;
        let found = Timeline::new(&records).unrecorded(late);
        if found.is_empty() {
            return Ok(records);
        }
        self.0.record(Event::LateChangesFound { found }).await?;
        Ok(self.0.store().records(self.0.id(), 0).await?)
    }
}

async fn reverse(workspace: &dyn Workspace, made: &[FileChange]) -> Result<Changes, Failure> {
    let reversed: Vec<FileChange> = made.iter().rev().map(FileChange::reversed).collect();
    workspace.restore(&reversed).await.map_err(files_failure)
}

/// An undo that was cut off has put files back and recorded nothing. Redo has to cover them too.
fn add_files_already_back(undone: &mut Changes, made: &[FileChange]) {
    let restored = undone.files.iter().map(|file| &file.path);
    let named: HashSet<_> = restored.chain(undone.skipped.iter().map(|file| &file.path)).collect();
    let unnamed = made.iter().filter(|file| !named.contains(&file.path));
    let already_back: Vec<_> = unnamed.map(FileChange::reversed).collect();
    undone.files.extend(already_back);
    undone.files.sort_by(|one, other| one.path.cmp(&other.path));
}

fn path_beside(path: &Path, seq: Seq) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".restored-{seq}"));
    name.into()
}

fn files_failure(error: CheckpointError) -> Failure {
    Failure::new(ErrorCode::Files, error)
}
