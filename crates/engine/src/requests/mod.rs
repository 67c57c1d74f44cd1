//! The handlers, a module for each family of requests.

mod app;
mod archive;
pub(crate) mod board_cards;
pub(crate) mod boards;
mod card_runs;
mod changes;
mod disk;
mod editor;
mod jobs;
mod mcp;
mod projects;
mod prompts;
mod providers;
mod rules;
mod sessions;
mod shortcuts;

use porthole_protocol::{ErrorCode, Failure};

pub(crate) fn bad_request(message: impl ToString) -> Failure {
    Failure::new(ErrorCode::BadRequest, message)
}
