//! Requests about the program itself, and its pictures.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::BlobId;

parameters! {
    pub struct GetAppInfo {}

    pub struct Doctor {
        pub project: Option<PathBuf>,
    }

    /// Starts the user's editor, on the machine that the engine runs on.
    pub struct OpenInEditor {
        pub project: PathBuf,
        /// Relative to the project, or absolute. Without one, the project's folder is opened.
        pub path: Option<String>,
        pub line: Option<u32>,
    }

    pub struct PutImage {
        pub base64: String,
    }

    /// Gives the bytes in base64.
    pub struct GetBlob {
        pub blob: BlobId,
    }

    /// Copies the example and starts a turn on it whose replies are played from a file.
    pub struct StartTour {}
}
