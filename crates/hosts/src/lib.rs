//! The hosts that the person's own settings name, which commands reach unasked.
//!
//! `files` finds the settings, `mentions` and `registries` read hosts out of them, and `ledger`
//! keeps what the person wrote apart from what an agent did.

mod files;
mod ledger;
mod mentions;
mod registries;
#[cfg(test)]
mod tests;

pub use ledger::{Ledger, Writer};
