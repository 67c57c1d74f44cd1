//! The git worktrees of cards and chats, with their set-up and databases.

mod chat;
mod database;
mod locate;
mod scratch;
mod set_up;
mod tool;

pub use database::{create_database, ensure_worktree, has_database, shut_down};
pub use locate::Worktrees;
use porthole_protocol::Failure;
pub use scratch::{PresentCommit, Scratch};
pub use set_up::{InstallConsent, needs_set_up, run_command, set_up, set_up_untouched};
pub use tool::WorktreeTool;

type Result<T> = std::result::Result<T, Failure>;
