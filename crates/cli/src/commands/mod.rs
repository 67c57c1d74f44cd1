//! The commands that run no turn.

pub mod acp;
pub mod doctor;
pub mod manual;
pub mod mcp;
pub mod project;
pub mod providers;
mod pull;
pub mod routine;
pub mod rules;
pub mod session;
mod sign_in;
mod undo;
pub mod voice;
pub mod window;
