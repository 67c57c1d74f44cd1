//! Providers, API keys, variants and the local llama-server.

mod offline;
mod project_models;
mod providers;
mod toothfairy;
mod variants;

use porthole_protocol::Failure;
pub use project_models::{ModelHandle, ProjectModels};
pub use providers::{Connection, Models, NO_MODEL, origin, secret_variables};
pub use variants::variant_reasoning;

type Result<T> = std::result::Result<T, Failure>;
