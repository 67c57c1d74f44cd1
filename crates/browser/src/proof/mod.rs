//! Records the steps of a proof while a tab is used, and replays them in a context of their own.

mod conclusion;
mod dialogs;
mod draft;
mod expectation;
mod flows;
mod health;
mod recording;
mod replay;
mod requests;
mod saved_records;
mod shot;
mod sign_in;
mod stale_data;
mod step;
mod target;
mod variables;

pub(crate) use conclusion::watch_timers;
pub(crate) use draft::ProofState;
pub(crate) use flows::{Answer, Asked, Flows, Seal, observe as observe_for_flows};
pub use flows::{Flow, FlowReplay, Live, Look, LookedNode, Replayed, Shot, blur};
pub(crate) use recording::{Recorder, ReportedStep};
pub use replay::{Replay, ReplayInputs};
pub use sign_in::{SharedSignIn, SignIn};
pub(crate) use target::only_target;
pub(crate) use variables::PASSWORD;
pub use variables::{mentions_password, variable_stem};
