//! Prompts, slash commands, and a chat's title, fork, export and deletion.

mod archive;
mod commands;
mod markdown;
mod prompt_hooks;
mod prompts;
mod template;
mod titles;

use std::sync::Arc;

use porthole_board::CardRuns;
use porthole_project::Projects;
use porthole_protocol::Failure;
use porthole_session::Sessions;
use porthole_store::Store;
use porthole_turns::Turns;
use porthole_worktrees::Worktrees;

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Chats {
    pub store: Store,
    pub sessions: Sessions,
    pub projects: Arc<Projects>,
    pub worktrees: Worktrees,
    pub turns: Turns,
    pub cards: CardRuns,
}
