//! Models that need no account: Porthole downloads them, and runs them with `llama-server`.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::request::parameters;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OfflineModels {
    /// The best model that fits this machine's memory, if any does.
    pub suggested: Option<OfflineModel>,
    /// Why none can be run here, with the remedy.
    pub obstacle: Option<String>,
    pub download: Option<ModelDownload>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OfflineModel {
    pub name: String,
    pub bytes: u64,
    pub downloaded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelDownload {
    pub name: String,
    pub received: u64,
    pub total: u64,
}

parameters! {
    pub struct GetOfflineModels {}

    /// Returns when the model is there, or with none when the download was paused. Where no
    /// default model is set, it becomes that.
    pub struct PullModel {
        /// Without one, the suggested model.
        pub name: Option<String>,
    }

    /// The next pull goes on from where this one stopped.
    pub struct PausePull {}
}
