//! What the browser panel shows, and what the person does in it.
//!
//! Every position and size is in CSS pixels of the active tab's viewport.

mod command;
mod state;
mod update;

pub use command::*;
pub use state::*;
pub use update::*;
