//! Where work is done, when that is not on this machine.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SessionId;
use crate::request::parameters;

/// What a card calls this machine.
pub const LOCAL_WORKSPACE: &str = "local";
/// What a card calls the workspace that the project's chats work in.
pub const DEFAULT_WORKSPACE: &str = "default";

/// A workspace that a card can name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NamedWorkspace {
    pub name: String,
    /// Such as "ssh buildbox". None for this machine.
    pub location: Option<String>,
}

/// The connection to another machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Link {
    pub location: String,
    pub state: LinkState,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LinkState {
    /// Nothing has needed the connection yet.
    #[default]
    Idle,
    Connecting,
    Connected,
    /// The work there goes on meanwhile.
    Reconnecting,
    Failed {
        message: String,
    },
}

parameters! {
    /// Where the session's next turn runs. `None` for this machine.
    pub struct LocateSession {
        pub session: SessionId,
    }
}
