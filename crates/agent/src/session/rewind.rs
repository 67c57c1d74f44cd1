//! Undo, redo and revert. Each consumes its session, whose context it has outdated.

use std::collections::HashSet;
use std::path::Path;

use porthole_protocol::{Changes, ErrorCode, Event, Failure, FileChange, Seq, UndoScope};
use porthole_workspace::Workspace;

use super::Session;
use crate::Timeline;

impl Session {
    /// Takes back `turn` and all later turns; without one, the last.
    pub async fn undo(
        self,
        workspace: &dyn Workspace,
        turn: Option<Seq>,
        scope: UndoScope,
    ) -> Result<Changes, Failure> {
        let records = self.store.records(&self.id, 0).await?;
        let timeline = Timeline::new(&records);
        let turn = choose_turn(&timeline.undoable_turns(scope), turn)?;
        let mut changes = Changes::default();
        if scope.has_files() {
            changes = take_back(workspace, timeline.standing_changes(turn)).await?;
            add_files_already_back(&mut changes, &timeline.net_changes(turn));
            changes.skipped.extend(timeline.unkept_files(turn));
        }
        self.record(Event::Undone { turn, scope, changes: changes.clone() }).await?;
        Ok(changes)
    }

    pub async fn redo(self, workspace: &dyn Workspace) -> Result<Changes, Failure> {
        let records = self.store.records(&self.id, 0).await?;
        let Some((undo, undone)) = Timeline::new(&records).redoable() else {
            return Err(refusal(
                "There is nothing to redo. An undo can be redone until the next turn",
            ));
        };
        let changes = take_back(workspace, undone.files.iter().collect()).await?;
        self.record(Event::Redone { undo, changes: changes.clone() }).await?;
        Ok(changes)
    }

    pub async fn revert_file(
        self,
        workspace: &dyn Workspace,
        path: &Path,
    ) -> Result<Changes, Failure> {
        let records = self.store.records(&self.id, 0).await?;
        let mut standing = Timeline::new(&records).standing_changes(0);
        standing.retain(|file| file.path == path);
        if standing.is_empty() {
            return Err(refusal(&format!("This session has not changed {}", path.display())));
        }
        let changes = take_back(workspace, standing).await?;
        // A file that was left as it is stays among the session's changes.
        if changes.skipped.is_empty() {
            let event = Event::FileReverted { path: path.to_owned(), changes: changes.clone() };
            self.record(event).await?;
        }
        Ok(changes)
    }
}

fn choose_turn(undoable: &[Seq], wanted: Option<Seq>) -> Result<Seq, Failure> {
    match wanted {
        Some(turn) if undoable.contains(&turn) => Ok(turn),
        Some(_) => Err(refusal("That turn has nothing left to undo. Choose an earlier one")),
        None => undoable.last().copied().ok_or_else(|| refusal("There is nothing left to undo")),
    }
}

async fn take_back(workspace: &dyn Workspace, made: Vec<&FileChange>) -> Result<Changes, Failure> {
    let reversed: Vec<FileChange> = made.into_iter().rev().map(FileChange::reversed).collect();
    workspace.restore(&reversed).await.map_err(|error| Failure::new(ErrorCode::Files, error))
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

fn refusal(message: &str) -> Failure {
    Failure::new(ErrorCode::BadRequest, message)
}
