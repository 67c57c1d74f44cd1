//! Takes the hunks that a bisect found out of the user's files.

use std::path::Path;

use porthole_protocol::{ErrorCode, Failure, failure};
use porthole_text::content_hash;
use porthole_workspace::{CommittedFile, FileWrite, Workspace};

use super::hunks::Reverted;
use super::versions::reapplied;
use crate::Result;

const MAX_FILE: u64 = 32 << 20;

/// Its paths are relative to the project.
#[derive(Clone)]
pub(crate) struct Revert(Vec<Reverted>);

impl Revert {
    /// None where a file lies outside the project, or is no plain file with one mode.
    pub(super) fn new(files: &[Reverted], prefix: &Path) -> Option<Self> {
        let inside = |file: &Reverted| {
            let modes: Vec<u32> = file.with.iter().chain(&file.without).map(|it| it.mode).collect();
            let is_link = file.with.iter().chain(&file.without).any(CommittedFile::is_symlink);
            let path = file.path.strip_prefix(prefix).ok()?.to_owned();
            (!is_link && modes.first() == modes.last()).then(|| Reverted { path, ..file.clone() })
        };
        files.iter().map(inside).collect::<Option<_>>().map(Self)
    }

    /// Keeps edits that were made since the bisect. Writes all files or none.
    pub async fn apply(&self, workspace: &dyn Workspace) -> Result<()> {
        let mut writes = Vec::new();
        for Reverted { path: name, with, without } in &self.0 {
            let conflict = || {
                let message = format!(
                    "The same lines of {} were edited since. Bisect the proof again",
                    name.display()
                );
                Failure::new(ErrorCode::Files, message)
            };
            let path = workspace.resolve(name).await.map_err(failure(ErrorCode::Files))?;
            if !path.starts_with(workspace.root()) {
                return Err(conflict());
            }
            let mut now = None;
            if workspace.stat(&path).await.map_err(failure(ErrorCode::Files))?.is_some() {
                let content =
                    workspace.read(&path, MAX_FILE).await.map_err(failure(ErrorCode::Files))?;
                now = Some(CommittedFile { mode: 0, content });
            }
            let next =
                reapplied(with.as_ref(), now.as_ref(), without.as_ref()).ok_or_else(conflict)?;
            let (expected, content) =
                (now.map(|it| content_hash(&it.content)), next.map(|it| it.content));
            if expected.is_some() || content.is_some() {
                writes.push(FileWrite { path, content, expected, moved_from: None });
            }
        }
        workspace.write(writes).await.map(drop).map_err(failure(ErrorCode::Files))
    }
}
