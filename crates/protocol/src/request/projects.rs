//! Requests about projects and their files.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::SessionId;

parameters! {
    pub struct ListProjects {}

    /// Reads the project's settings anew, and puts it first among the recent ones.
    pub struct OpenProject {
        pub path: PathBuf,
    }

    /// Reads the project's settings anew. A project that was closed stays closed.
    pub struct GetProject {
        pub path: PathBuf,
    }

    /// Stops its turns, cards, routines and jobs, and takes it off the recent ones.
    pub struct CloseProject {
        pub path: PathBuf,
    }

    /// Carries the chats, cards, routines and settings that are kept for one folder over to another.
    pub struct MoveProject {
        pub from: PathBuf,
        pub to: PathBuf,
    }

    /// Opens a fresh copy of the example project.
    pub struct CopyExample {}

    pub struct TrustProject {
        pub path: PathBuf,
        /// The fingerprint of the settings that the user saw. Without one, trust is withdrawn.
        pub fingerprint: Option<String>,
    }

    /// Without a path, lists the home folder.
    pub struct ListFolders {
        pub path: Option<PathBuf>,
    }

    /// The paths that best match a few typed letters, in the workspace of `session`.
    pub struct FindFiles {
        pub project: PathBuf,
        pub session: Option<SessionId>,
        pub query: String,
    }

    pub struct ListPromptCompletions {
        pub project: PathBuf,
    }

    /// The text of a file in the project.
    pub struct ReadSource {
        pub project: PathBuf,
        pub path: String,
    }
}
