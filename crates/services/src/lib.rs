//! An app's servers: finding them, setting them up, starting them and reading their errors.
//!
//! An [`App`] says what there is to run, from the config or from the project's files. A workspace's
//! [`Supervisor`] knows what runs now. [`Services`] joins the two with a [`CommandAuthorizer`],
//! which knows what the user has approved. A service runs as an ordinary job of its workspace.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*COMPILED
    }};
}

mod app;
mod context;
mod detect;
mod error;
mod launch;
mod localhost;
mod logs;
mod packages;
mod probe;
mod question;
mod report;
mod services;
mod setup;
mod supervisor;

pub use app::{App, Service, Step, TypedCommand, declared_lines};
pub use error::ServiceError;
pub use localhost::loopback_port;
pub use logs::last_lines;
pub use packages::NewWorktree;
pub use report::Report;
pub use services::{CommandAuthorizer, Freshness, Permission, Services, Wanted};
pub use supervisor::Supervisor;

type Result<T> = std::result::Result<T, ServiceError>;
