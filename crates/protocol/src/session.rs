use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, ModelRef, Preset, SessionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: SessionId,
    pub project: PathBuf,
    pub title: String,
    pub created: Millis,
    pub updated: Millis,
    pub activity: Activity,
    /// The session's replies are played from a file, and it takes no prompts after that.
    pub tour: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Idle,
    Working,
    /// Waiting for the user.
    Waiting,
}

/// How much of the project a turn can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The turn has no tools for the project.
    Chat,
    /// The turn reads, and writes only plans.
    Plan,
    #[default]
    Edit,
}

/// What the pickers or flags say for a turn. The config decides the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct TurnOptions {
    pub agent: Option<String>,
    pub mode: Option<Mode>,
    /// Starts that loop, unless the session is in it. An empty name leaves the one that it is in.
    pub r#loop: Option<String>,
    pub model: Option<ModelRef>,
    /// How hard the model thinks: an effort, or a name from its config.
    pub variant: Option<String>,
    pub preset: Option<Preset>,
    /// The command that has to pass before the turn is done. An empty one means none.
    pub gate: Option<String>,
    pub max_steps: Option<u32>,
    /// In US dollars.
    pub max_cost: Option<f64>,
}
