//! The shared Chromium, and the tool that drives it.
//!
//! A [`Browser`] is the Chromium process, and a [`BrowserContext`] a set of tabs with cookies of
//! their own. `launch` starts the process. `events` folds what it reports into `state`, and `page`
//! acts on one tab. Two drivers sit on top: `panel`, with `updates` and `screencast`, for the user,
//! and `tool` for the agent, which gets a `guard` for each call. `interception` holds every request
//! until the rules allow it. `proof` records what either driver does, and replays it.

mod address;
mod browser;
mod capture;
mod design;
mod error;
mod events;
mod guard;
mod idle;
mod interception;
mod launch;
mod page;
mod panel;
mod picks;
mod proof;
mod regions;
mod screencast;
mod state;
mod storage;
#[cfg(test)]
mod tests;
mod tool;
mod trace;
mod updates;
mod watch;

pub use browser::{Browser, BrowserContext, Options};
pub use capture::Capture;
pub use error::BrowserError;
pub(crate) use error::Result;
pub use launch::{find_executable, snap_profiles};
pub use proof::{Flow, FlowReplay, Live, Look, LookedNode, Replayed, Shot, blur};
pub use proof::{Replay, ReplayInputs, SharedSignIn, SignIn, mentions_password, variable_stem};
pub use tool::BrowserTool;
pub use trace::Tracer;
