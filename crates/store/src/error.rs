use std::io;
use std::path::{Path, PathBuf};

use porthole_protocol::{BlobId, ErrorCode, Failure, PostId, Seq, SessionId};

use crate::damage::{is_damage, is_read_only};

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "Cannot open {}: {source}. Check that it and its folder can be written, and that the disk \
         has room",
        file.display()
    )]
    Open { file: PathBuf, source: sqlx::Error },
    #[error(
        "{} is read-only. Make it writable, or set PORTHOLE_HOME to a folder that is",
        .0.display()
    )]
    ReadOnly(PathBuf),
    #[error(
        "{} is damaged ({cause}), and nothing is written to it. Restore a backup, or move it aside \
         with its -wal and -shm files to start afresh",
        file.display()
    )]
    Damaged { file: PathBuf, cause: String },
    #[error(
        "The data in {} was written by a newer Porthole (format {found}; this one reads up to \
         {known}) and was left as it is. Update Porthole",
        folder.display()
    )]
    Newer { folder: PathBuf, found: usize, known: usize },
    #[error("The SQLite file {} cannot be read: {source}", file.display())]
    ProjectDatabase { file: PathBuf, source: sqlx::Error },
    #[error("The database failed: {}. {}", .0, remedy_for(.0))]
    Database(#[from] sqlx::Error),
    #[error("Cannot use {}: {source}. Check that the disk has room and can be written", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("Event {seq} of session {session} cannot be read: {source}. Update Porthole")]
    BadEvent { session: SessionId, seq: Seq, source: serde_json::Error },
    #[error("An event cannot be stored: {0}. Rename any file whose name is not valid Unicode")]
    Unstorable(serde_json::Error),
    #[error("There is no session {0}. `porthole session list` shows those of this folder")]
    NoSession(SessionId),
    #[error("That {0} was deleted. `porthole board list` shows what there is")]
    Deleted(&'static str),
    #[error("Something that was stored cannot be read: {0}. Update Porthole")]
    Unreadable(serde_json::Error),
    #[error("There is no post {0}. Read the channel to see which there are")]
    NoPost(PostId),
    #[error("There is a routine {0:?} already. Change it, or choose another name")]
    RoutineExists(String),
    #[error("The stored file {0} is gone. Attach it again")]
    NoBlob(BlobId),
    #[error("Session {0} is running a turn. Wait for it, or stop it where it runs")]
    Locked(SessionId),
    #[error(
        "Both {} and {} have cards, and their numbers would clash. Delete the cards of one first",
        from.display(), to.display()
    )]
    BothHaveCards { from: PathBuf, to: PathBuf },
    #[error("Both folders have a routine {0:?}. Rename or delete the one in the new folder first")]
    BothHaveRoutine(String),
}

fn remedy_for(error: &sqlx::Error) -> &'static str {
    if is_damage(error) {
        "porthole.db is damaged. Run `porthole doctor`, which says where it is and what to do"
    } else if is_read_only(error) {
        "porthole.db is damaged or read-only, so nothing is written to it. `porthole doctor` \
         checks it for damage"
    } else {
        "Check that the disk has room, then try again"
    }
}

impl StoreError {
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        |source| Self::File { path, source }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::NoSession(_) | StoreError::NoBlob(_) => ErrorCode::NotFound,
            StoreError::Deleted(_) | StoreError::NoPost(_) => ErrorCode::NotFound,
            StoreError::RoutineExists(_)
            | StoreError::BothHaveCards { .. }
            | StoreError::BothHaveRoutine(_) => ErrorCode::BadRequest,
            StoreError::Locked(_) => ErrorCode::Busy,
            _ => ErrorCode::Storage,
        };
        Self::new(code, error)
    }
}
