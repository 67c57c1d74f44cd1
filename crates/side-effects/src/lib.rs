//! What a turn changed on the app's pages beyond what was asked.
//!
//! The browser keeps the flows that were used. `watch` follows a workspace's turns, and `baselines`
//! holds each flow as it was before them. `check` replays a flow on the old code and the new, and
//! `compare` lists what differs. `asked` leaves out what the `work` was for, and `blame` finds the
//! hunk behind the rest. No model has a part in it.

mod asked;
mod baselines;
mod blame;
mod check;
mod compare;
mod describe;
mod findings;
mod replayer;
#[cfg(test)]
mod tests;
mod watch;
mod words;
mod work;

use porthole_protocol::Failure;
pub use watch::{SideEffects, TurnWatch};

type Result<T> = std::result::Result<T, Failure>;
