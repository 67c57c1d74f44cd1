use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::JobId;

/// The keys under which a project's confirmed commands are remembered.
pub const SERVICE_KEY: &str = "dev";
pub const SETUP_KEY: &str = "setup";

/// A server or a worker of the project's app, from the config or detected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Service {
    pub name: String,
    /// The command as it is run from the project's root.
    pub command: String,
    pub port: Option<u16>,
    /// The service has the app's front page.
    pub is_front: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServiceStatus {
    pub name: String,
    pub state: ServiceState,
    /// The service's newest job, which has its log.
    pub job: Option<JobId>,
    /// Every job that ran the service.
    pub runs: Vec<JobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServiceState {
    Stopped,
    SettingUp,
    Starting,
    /// A worker has no URL.
    Running {
        url: Option<String>,
    },
    /// A server that was there already stands in for it.
    External {
        url: String,
    },
    Failed {
        message: String,
    },
}
