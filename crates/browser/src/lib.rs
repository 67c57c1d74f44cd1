//! The shared Chromium, and the tool that drives it.
//!
//! `launch` starts the process and `cdp` talks to it. `events` folds what it reports into `state`,
//! and `page` acts on one tab. Two drivers sit on top: `person` with `updates` and `screencast` for
//! the panel, and `tool` for the agent, which gets a `judge` for each call. `traffic` holds every
//! request until the rules allow it. `proof` records what either driver does, and replays it.

mod address;
mod browser;
mod capture;
mod cdp;
mod clip;
mod error;
mod events;
mod judge;
mod launch;
mod page;
mod person;
mod pick;
mod proof;
mod regions;
mod rest;
mod screencast;
mod state;
mod storage;
#[cfg(test)]
mod tests;
mod tool;
mod traffic;
mod updates;

pub use browser::{Browser, Options};
pub use capture::Capture;
pub use error::BrowserError;
pub(crate) use error::Result;
pub use launch::{find_executable, snap_profiles};
pub use proof::{Replay, mentions_password};
pub use tool::BrowserTool;
