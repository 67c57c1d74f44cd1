//! A session's log, its folds, its asks, and the turns that run in it.
//!
//! Nothing here knows which agent writes the log.

mod backend;
mod budget;
mod feed;
mod follow;
mod history;
mod locks;
mod pictures;
mod project_asks;
mod requests;
mod session;
mod sessions;
mod stored_history;

pub use backend::{AgentBackend, StopReason};
pub use budget::Budget;
pub use follow::{REFRESH, Updates, poll_on_task, without_repeats};
pub use history::{
    BYTES_PER_TOKEN, Context, Conversation, LoadedTool, Timeline, TurnState, abridge, is_reply,
    net_changes, preamble_tokens, shorten, tokens_of,
};
pub use pictures::{StoredPictures, keep_image};
use porthole_protocol::Failure;
pub use project_asks::ProjectAsks;
pub use session::{Session, plain_result};
pub use sessions::{RunningTurn, Sessions};
pub use stored_history::StoredHistory;

type Result<T> = std::result::Result<T, Failure>;
