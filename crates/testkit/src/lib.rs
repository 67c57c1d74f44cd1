//! A scripted model server, fixture projects and an ssh host, for tests.
//!
//! The model is the only part of Porthole that tests stand in for. Everything here panics when it
//! fails, since that is how a test fails.

mod encode;
mod fault;
mod fixture;
mod request;
mod server;
mod ssh;
mod step;

pub use fixture::Fixture;
pub use request::{ModelRequest, Protocol};
pub use server::ModelServer;
pub use ssh::{SshHost, worker_program};
pub use step::{Release, Step};
