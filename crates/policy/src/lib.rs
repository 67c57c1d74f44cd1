//! Permission decisions and shell analysis, with no I/O.
//!
//! A [`Policy`] hears what a call needs and gives a [`Verdict`]. Each access is split into the
//! parts that rules speak of (`hearing`), a command line by way of `shell`. Each part is matched
//! against the rules (`rules`, `pattern`) or falls to the preset, and the strictest answer wins.

mod bounds;
mod grant;
mod hearing;
mod paths;
mod pattern;
mod places;
mod policy;
mod preset;
mod rules;
mod shell;
mod verdict;

pub use bounds::Bounds;
pub use grant::Grant;
pub use hearing::{CARD_DECISION, CARD_RUN, NETWORK_KEY};
pub use places::{is_env_file, settings_in};
pub use policy::{Policy, Setup};
pub use shell::only_looks;
pub use verdict::{Question, Refusal, Verdict};
