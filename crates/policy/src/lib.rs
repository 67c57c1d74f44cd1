//! Permission decisions and shell analysis, with no I/O.
//!
//! A [`Policy`] evaluates what a call needs and gives a [`Verdict`]. Each access is split into the
//! parts that rules match (`evaluation`), a command line by way of `shell`. Each part is matched
//! against the rules (`rules`, `pattern`) or falls to the preset, and the strictest answer wins.

mod caller;
mod edit_scope;
mod evaluation;
mod grant;
mod path_class;
mod paths;
mod pattern;
mod policy;
mod preset;
mod rules;
mod shell;
mod verdict;

pub use caller::{COMMAND_KEY, Caller, DOOM_LOOP_KEY, EDIT_KEY, PROOF_KEY, ToolRisk};
pub use edit_scope::EditScope;
pub use evaluation::{CARD_DECISION, CARD_RUN, NETWORK_KEY};
pub use grant::Grant;
pub use path_class::{PLANS_FOLDER, settings_in};
pub use policy::{Policy, PolicyConfig};
pub use shell::is_read_only_line;
pub use verdict::{Question, Refusal, Verdict};
