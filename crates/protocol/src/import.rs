//! The user's own set-up for other agents, which Porthole can read where it is.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    /// Its key under `import` in the config.
    pub id: String,
    pub name: String,
    pub folder: PathBuf,
    /// What would be read, such as "2 skills".
    pub contents: Vec<String>,
    /// What in it is not understood.
    pub warnings: Vec<String>,
    /// Absent until the user has chosen.
    pub is_used: Option<bool>,
}

/// Lists the set-ups that hold anything.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ListImports {}

#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SetImport {
    pub id: String,
    pub is_used: bool,
}
