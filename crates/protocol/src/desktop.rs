use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SessionId;
use crate::request::parameters;

/// An agent has the mouse and the keyboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DesktopHold {
    pub session: SessionId,
    /// A sentence on what stops the agent from any program, which depends on the desktop.
    pub how_to_stop: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ScreenSource {
    /// Monitors count from 1, the main one.
    Monitor {
        number: usize,
    },
    Window {
        title: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ScreenSources {
    pub monitors: usize,
    /// The windows' titles.
    pub windows: Vec<String>,
}

parameters! {
    pub struct ListScreenSources {}

    /// Takes a screenshot for the user to attach.
    pub struct TakeScreenshot {
        pub source: ScreenSource,
    }
}
