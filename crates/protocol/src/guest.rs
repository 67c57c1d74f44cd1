//! Guests: other coding agents, which work a chat over the Agent Client Protocol.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;
use crate::{ModelRef, SessionId};

/// The provider in a guest's model name, as in `acp/claude`.
pub const GUEST_PROVIDER: &str = "acp";

/// A guest whose own program is installed, and whose adapter is not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MissingAdapter {
    pub name: String,
    /// Such as "Claude Code".
    pub title: String,
    /// The adapter's npm package.
    pub package: String,
}

/// A session that a guest keeps, with its own context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GuestSession {
    pub guest: String,
    pub id: String,
    /// The chat that it belongs to. A fork has a copy of the log, and must not share it.
    pub chat: SessionId,
    pub folder: PathBuf,
}

parameters! {
    pub struct ListMissingAdapters {}

    /// Installs a guest's adapter from npm, into Porthole's data folder.
    pub struct InstallAdapter {
        pub name: String,
    }
}

impl ModelRef {
    pub fn is_guest(&self) -> bool {
        self.provider == GUEST_PROVIDER
    }
}
