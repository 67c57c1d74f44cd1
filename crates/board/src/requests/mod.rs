//! The requests, a module for each family.

pub(crate) mod boards;
pub(crate) mod cards;
mod runs;
