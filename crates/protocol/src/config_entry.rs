//! Agents, skills, loops and config sections, as the settings pages and the tools change them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::request::parameters;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConfigEntryKind {
    Agent,
    Skill,
    Loop,
    Section,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ConfigEntry {
    pub name: String,
    pub description: String,
    /// "built in", "synced", or its file.
    pub source: String,
    /// The entry is in one of the project's files that Porthole writes.
    pub editable: bool,
    /// The entry's fields. For a section, what the project's `porthole.json` says, if anything.
    #[ts(type = "unknown")]
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ConfigChange {
    pub kind: ConfigEntryKind,
    pub name: String,
    pub action: ConfigAction,
    /// Objects are merged key by key, a null removes its key, and all else is replaced.
    #[ts(type = "unknown")]
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ConfigAction {
    /// Creating never overwrites.
    Create,
    Update,
    Delete,
}

impl ConfigEntryKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Skill => "skill",
            Self::Loop => "loop",
            Self::Section => "section",
        }
    }
}

/// What was cached of a ToothFairyAI workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Synced {
    pub tools: usize,
    pub agents: usize,
    pub skills: usize,
}

parameters! {
    pub struct ListConfigEntries {
        pub project: PathBuf,
        pub kind: ConfigEntryKind,
    }

    pub struct ChangeConfig {
        pub project: PathBuf,
        pub change: ConfigChange,
    }

    pub struct SyncWorkspace {}
}
