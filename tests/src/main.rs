//! Tests of the whole product through the engine. Only the model is scripted.
#![allow(clippy::unwrap_used)]

mod approvals;
mod bad_input;
mod board;
mod browser;
mod calls;
mod cards;
mod causes;
mod channels;
mod context;
mod desk;
mod disk;
mod gate;
#[cfg(target_os = "linux")]
mod guests;
mod hooks;
mod instructions;
mod kanban;
mod language_servers;
mod layers;
mod limits;
mod loops;
mod mcp;
#[cfg(target_os = "linux")]
mod network;
mod plans;
mod prompt_cache;
mod proofs;
mod providers;
mod references;
mod releases;
#[cfg(target_os = "linux")]
mod remote;
mod routines;
mod scripts;
mod secrets;
mod services;
mod sessions;
mod setup;
mod steering;
mod subagents;
mod tool_names;
mod turns;
mod undo;
