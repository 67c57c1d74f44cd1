use std::io;
use std::path::{Path, PathBuf};

use porthole_protocol::{ErrorCode, Failure};
use serde::{Deserialize, Serialize};

use crate::RemoteError;
use crate::wire::fields::io_error;

const MAX_NAMED_FILES: usize = 10;

#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum WorktreeError {
    #[error("No branch is checked out. Check out the one that the work should land on")]
    Detached,
    #[error("The project is not committed on {0} yet, so a worktree would be empty. Commit it")]
    NotCommitted(String),
    #[error("The branch {0} is gone. Make a branch of that name again")]
    NoBranch(String),
    #[error("Both sides changed {}", list(.0))]
    Conflict(Vec<String>),
    #[error("Conflict markers are still in {}. Have them resolved", list(.0))]
    Markers(Vec<String>),
    #[error("A {operation} of {branch} is in progress. Finish or abort it, and try again")]
    InProgress { operation: String, branch: String },
    #[error(
        "The commit could not be signed, and your git config asks for that (commit.gpgSign). \
         Check that `git commit -S` works in the project, and try again. {0}"
    )]
    NotSigned(String),
    #[error(
        "The commit was not signed, since the repository's own config names the program ({0}), \
         which would run outside the sandbox. Move that setting to your global git config"
    )]
    UntrustedSigner(String),
    #[error(
        "The repository's own config names a program ({0}) that would run outside the sandbox. \
         Move that setting to your global git config, or do this in the terminal"
    )]
    UntrustedProgram(String),
    #[error(
        "{} is a symlink, through which git would write outside the repository. Remove it, or do \
         this in the terminal if it is yours", .0.display()
    )]
    LinkInGitFolder(PathBuf),
    #[error("{0} moved meanwhile. Try again")]
    Moved(String),
    #[error(
        "The checkout in {} is in the way, and was left as it is. Commit or move those changes, \
         and try again. {said}", folder.display()
    )]
    DirtyCheckout { folder: PathBuf, said: String },
    #[error("{} was kept, since no commit has its changes to {}", folder.display(), list(files))]
    Unsaved { folder: PathBuf, files: Vec<String> },
    #[error("The worktree {} is gone, or git no longer knows it", .0.display())]
    Gone(PathBuf),
    #[error("{} has left its branch. Check {branch} out there again", folder.display())]
    OffBranch { folder: PathBuf, branch: String },
    #[error("{0} was not found on the PATH. Install it")]
    NotInstalled(String),
    #[error("`{command}` failed: {said}{}", remedy(said))]
    Failed { command: String, said: String },
    #[error("Cannot use {}: {source}. Check the free space and the permissions", path.display())]
    File {
        path: PathBuf,
        #[serde(with = "io_error")]
        source: io::Error,
    },
    #[error(
        "{branch} has commits here that its worktree on {place} lacks. Keep them on another \
         branch, and delete this one: it is made again from there"
    )]
    Diverged { branch: String, place: String },
    #[error(
        "The files to copy are over {0} MB. Keep the large ones out with \"!NAME\" in \
         \"kanban.copy\", and fetch them in \"kanban.setup\""
    )]
    TooMuchToCopy(u64),
    #[error("The other side stopped reading")]
    NotRead,
    #[error(transparent)]
    #[serde(skip)]
    Remote(#[from] RemoteError),
}

impl WorktreeError {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }

    /// For a git that was to change the files of the person's checkout.
    pub(super) fn in_checkout(self, folder: &Path) -> Self {
        match self {
            Self::Failed { said, .. } if said.contains("overwritten") => {
                Self::DirtyCheckout { folder: folder.to_owned(), said }
            }
            other => other,
        }
    }
}

impl From<WorktreeError> for Failure {
    fn from(error: WorktreeError) -> Self {
        match error {
            WorktreeError::Remote(error) => error.into(),
            error => Self::new(ErrorCode::Files, error),
        }
    }
}

/// Git does not always say why it could not write.
fn remedy(said: &str) -> &'static str {
    if said.contains("unable to write") { ". Check the free space on the disk" } else { "" }
}

fn list(files: &[String]) -> String {
    let (named, others) = files.split_at(files.len().min(MAX_NAMED_FILES));
    match others.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
