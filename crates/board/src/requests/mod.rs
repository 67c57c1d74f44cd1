//! The requests, a module for each family.

pub(crate) mod boards;
pub(crate) mod cards;
mod pages;
mod runs;
