//! Requests about providers and rules.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::parameters;
use crate::{Action, ModelRef, Preset, Remembered, TurnOptions};

parameters! {
    /// Asks each provider that has a key, and each local server, for its models.
    pub struct ListProviders {
        pub project: Option<PathBuf>,
    }

    /// Tests a key or a base URL, and saves it only if it works. Where no default model is set,
    /// the provider's first becomes it.
    pub struct ConnectProvider {
        /// A known provider's id, or a new name for the server at `base_url`.
        pub id: String,
        pub key: Option<String>,
        pub base_url: Option<String>,
    }

    /// Forgets a saved key.
    pub struct DisconnectProvider {
        pub id: String,
    }

    /// Writes what is given to the user's config.
    pub struct SetDefaults {
        pub model: Option<ModelRef>,
        pub preset: Option<Preset>,
        pub tray: Option<bool>,
    }

    pub struct ListRules {
        pub project: PathBuf,
    }

    pub struct Explain {
        pub project: PathBuf,
        pub key: String,
        pub subject: String,
        pub choices: TurnOptions,
    }

    /// Puts a rule last under its key in the user's config; without an action, removes it.
    pub struct SetRule {
        pub key: String,
        pub pattern: String,
        pub action: Option<Action>,
    }

    pub struct ForgetAnswer {
        pub project: PathBuf,
        pub remembered: Remembered,
    }
}
