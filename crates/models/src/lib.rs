//! Providers, API keys and sign-ins, variants and the local llama-server.

mod chatgpt;
mod clouds;
mod connection;
mod json_file;
mod model_cache;
mod models_dev;
mod offline;
mod project_models;
mod providers;
mod toothfairy;
mod variants;

pub use chatgpt::CHATGPT;
pub use connection::Connection;
use porthole_protocol::Failure;
pub use project_models::{ModelHandle, ProjectModels};
pub use providers::{Models, NO_MODEL, origin, secret_variables};
pub use variants::variant_reasoning;

type Result<T> = std::result::Result<T, Failure>;
