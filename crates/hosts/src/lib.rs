//! The hosts that the user's own settings name, which commands reach without asking.
//!
//! `files` finds the settings, `mentions` and `registries` read hosts out of them, and `ledger`
//! keeps what the user wrote apart from what an agent did.

mod files;
mod ledger;
mod mentions;
mod registries;
#[cfg(test)]
mod tests;

pub use ledger::{Ledger, Writer};
