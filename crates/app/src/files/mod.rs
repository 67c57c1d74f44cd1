//! The files that the user opens, edits and attaches. No rule limits the user, and what they save
//! enters no session's log, so it is no chat's change.

mod attach;
mod find;
mod open;
mod save;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use porthole_protocol::request::GetWorkingCopy;
use porthole_protocol::{Card, ErrorCode, Failure, Handle, SessionId, WorkingCopy, failure};
use porthole_workspace::{FileError, Workspace, display_path};

use crate::{App, Result};

/// Also the most that is read of a file at once.
const MAX_FILE_BYTES: u64 = 20 << 20;
const PDF_SIGNATURE: &[u8] = b"%PDF-";

/// The files that a session works on.
struct Checkout {
    workspace: Arc<dyn Workspace>,
    is_worktree: bool,
    /// The card that works here. In a project with no git, that is the project's own folder.
    card: Option<Arc<Card>>,
}

impl Checkout {
    async fn of(app: &App, project: &Path, session: Option<&SessionId>) -> Result<Self> {
        let checkout = match (session, app.projects.load(project).await) {
            (Some(session), Ok(loaded)) => {
                let loaded = Box::pin(app.worktrees.for_session(loaded, session)).await?;
                let is_worktree = loaded.is_in_worktree();
                let card = loaded.card.filter(|card| is_worktree || card.run.branch.is_none());
                Self { workspace: loaded.workspace, is_worktree, card }
            }
            (None, Ok(loaded)) => Self::of_project(loaded.workspace),
            // A broken config is one of the files that the user comes to fix.
            (_, Err(_)) => Self::of_project(app.projects.workspace(project).await?),
        };
        checkout.workspace.machine().await?;
        Ok(checkout)
    }

    fn of_project(workspace: Arc<dyn Workspace>) -> Self {
        Self { workspace, is_worktree: false, card: None }
    }

    fn id(&self) -> String {
        let machine = self.workspace.location().unwrap_or_default();
        format!("{machine}:{}", self.workspace.root().display())
    }

    /// Once a card is merged, its session means the project's own files.
    fn require(self, id: &str) -> Result<Self> {
        if self.id() == id {
            return Ok(self);
        }
        let message = "The chat no longer works in the folder that this file is from. Copy any \
                       unsaved text, and open the file again";
        Err(Failure::new(ErrorCode::FolderGone, message))
    }

    async fn resolve(&self, path: &str) -> Result<PathBuf> {
        self.workspace.resolve(Path::new(path)).await.map_err(file_failure)
    }

    fn display(&self, path: &Path) -> String {
        display_path(self.workspace.root(), path)
    }
}

fn file_failure(error: FileError) -> Failure {
    match error {
        FileError::Remote(error) => error.into(),
        error => failure(ErrorCode::Files)(error),
    }
}

impl Handle<App> for GetWorkingCopy {
    async fn handle(self, app: &App) -> Result<WorkingCopy> {
        let checkout = Checkout::of(app, &self.project, self.session.as_ref()).await?;
        Ok(WorkingCopy {
            id: checkout.id(),
            root: checkout.workspace.root().to_owned(),
            location: checkout.workspace.location().map(str::to_owned),
            is_worktree: checkout.is_worktree,
            card: checkout.card.filter(|_| checkout.is_worktree).map(|card| card.number),
        })
    }
}
