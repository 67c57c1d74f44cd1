//! An open project: its settings, workspace, rules and services. Closing it ends all that it owns.

mod browser;
mod database;
mod folders;
mod loaded;
mod moves;
mod network;
mod projects;
mod remotes;
mod rules;
mod servers;
mod services;
mod serving;
mod workspaces;

pub use browser::{browser_for, capture_page, guarded_browser_for, stored_picture};
pub use database::Database;
pub use folders::{Folders, data_folder, project_key, slug};
pub use loaded::LoadedProject;
pub use network::WorkspaceNetwork;
use porthole_protocol::Failure;
pub use projects::{ProjectOptions, Projects, project_root};
pub use remotes::{known_name, known_names};
pub use rules::rules_for;
pub use servers::{LanguageServers, mcp_servers};
pub use services::services_under;
pub use serving::{Served, forwarded, is_serving, serve};

type Result<T> = std::result::Result<T, Failure>;
