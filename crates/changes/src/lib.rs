//! What a session changed in files, and undo.

mod requests;
mod rewind;

use porthole_protocol::Failure;
pub use requests::SessionChanges;

type Result<T> = std::result::Result<T, Failure>;
