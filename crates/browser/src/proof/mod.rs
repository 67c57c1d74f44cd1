//! Records the steps of a proof while a tab is used, and replays them in a context of their own.

mod dialogs;
mod recording;
mod replay;
mod step;
mod target;
mod variables;

pub(crate) use recording::Recorder;
pub use replay::Replay;
pub(crate) use variables::PASSWORD;
pub use variables::mentions_password;
