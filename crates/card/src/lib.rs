//! The rules of a board, as pure functions. The `board` crate gathers the facts and does the work.

pub mod attempts;
pub mod budget;
pub mod clashes;
pub mod dependencies;
pub mod evidence;
pub mod lifecycle;
pub mod merge;
pub mod pull_request;
pub mod run;
#[cfg(test)]
mod tests;
