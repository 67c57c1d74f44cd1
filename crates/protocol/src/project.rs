use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Failure, Millis, ModelRef, Preset};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RecentProject {
    pub path: PathBuf,
    pub name: String,
    pub opened: Millis,
    pub exists: bool,
    /// The path that its folder had before it was moved.
    pub moved_from: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub path: PathBuf,
    pub name: String,
    pub branch: Option<String>,
    /// Where the project's chats work, such as "ssh buildbox". `None` for this machine.
    pub location: Option<String>,
    /// The workspaces that the project's cards can name. Empty if there is only this machine.
    pub workspaces: Vec<crate::NamedWorkspace>,
    pub trust: Trust,
    pub agents: Vec<AgentSummary>,
    pub loops: Vec<NamedItem>,
    /// What a new chat starts with.
    pub agent: String,
    pub model: Option<ModelRef>,
    pub preset: Preset,
    pub services: Vec<crate::Service>,
    /// The setup commands that run before the services, if their output is missing.
    pub setup: Vec<String>,
    /// The configured gate.
    pub gate: Option<String>,
    /// A gate that the project's own files suggest.
    pub suggested_gate: Option<String>,
    /// An error in a config file. No turn starts until it is fixed.
    pub broken: Option<Failure>,
    pub warnings: Vec<String>,
}

/// What the user's own config gives a new chat, where a project says nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct UserDefaults {
    pub model: Option<ModelRef>,
    pub preset: Preset,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentSummary {
    pub name: String,
    pub description: String,
}

/// What can follow a `/` or an `@` in a prompt, besides a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PromptCompletions {
    pub commands: Vec<NamedItem>,
    pub subagents: Vec<NamedItem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NamedItem {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Trust {
    /// The project's files set nothing that needs trust.
    NotNeeded,
    Trusted {
        settings: Vec<String>,
    },
    /// These settings, one readable line each, are held back until the user trusts them.
    Untrusted {
        settings: Vec<String>,
        fingerprint: String,
    },
}

/// A folder and those in it, for choosing a project where there is no native picker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FolderListing {
    pub path: PathBuf,
    pub parent: Option<PathBuf>,
    pub folders: Vec<PathBuf>,
}

/// One line of `porthole doctor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    /// `config`, `model`, `browser`, `sandbox`, `display`, `sound`, or `workspace` and its name.
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    pub fn found(name: &str, detail: impl ToString) -> Self {
        Self { name: name.to_owned(), ok: true, detail: detail.to_string(), remedy: None }
    }

    pub fn missing(name: &str, detail: &str, remedy: impl ToString) -> Self {
        let remedy = Some(remedy.to_string());
        Self { name: name.to_owned(), ok: false, detail: detail.to_owned(), remedy }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AppInfo {
    pub version: String,
    /// The folder that this window or server was started on.
    pub start_project: Option<PathBuf>,
    pub config_file: PathBuf,
    pub data_folder: PathBuf,
    /// Closing the window leaves an icon in the tray.
    pub tray: bool,
}

/// What `websearch` asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    #[default]
    Duckduckgo,
    Searxng,
    Brave,
    Exa,
}
