//! What Porthole keeps in its data folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DiskPart {
    Chats,
    Outputs,
    Checkpoints,
    Worktrees,
    Browser,
    Downloads,
    Examples,
    Logs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DiskUse {
    pub part: DiskPart,
    pub folder: PathBuf,
    pub bytes: u64,
    /// How many of the bytes a clean-up would delete.
    pub spare_bytes: u64,
}

parameters! {
    pub struct MeasureDisk {}

    /// Refused while a chat or a card is at work.
    pub struct CleanDisk {
        pub part: DiskPart,
    }
}
