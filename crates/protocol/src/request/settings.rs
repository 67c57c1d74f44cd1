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
        pub account: Option<ProviderAccount>,
    }

    /// Which part of a provider's account to use. Each provider takes only some of these.
    #[derive(Default)]
    pub struct ProviderAccount {
        /// Azure's resource, by its name or its endpoint.
        pub resource: Option<String>,
        /// Bedrock's region, or Vertex's location.
        pub region: Option<String>,
        /// A profile of the AWS CLI.
        pub profile: Option<String>,
        /// A Google Cloud project.
        pub project: Option<String>,
        /// Anthropic's workspace, for a key that is linked to a person.
        pub workspace: Option<String>,
    }

    /// Gives the URL at which the user signs in with ChatGPT. It ends an earlier attempt.
    pub struct StartSignIn {
        /// Registers anew, since a registration belongs to one account and workspace.
        pub other_account: Option<bool>,
    }

    /// Waits for the user to come back from the browser. Gives nothing if it was cancelled. Where
    /// no default model is set, the plan's first becomes it.
    pub struct FinishSignIn {}

    /// Takes the URL that the browser ended at, where that browser cannot reach this machine.
    pub struct PasteSignIn {
        pub url: String,
    }

    pub struct CancelSignIn {}

    /// Writes a model's context window and vision to the user's config. With neither given, both
    /// are removed.
    pub struct SetModelAbilities {
        pub model: ModelRef,
        pub context: Option<u32>,
        pub vision: Option<bool>,
    }

    /// Forgets a saved key, or signs out.
    pub struct DisconnectProvider {
        pub id: String,
    }

    pub struct GetDefaults {}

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
