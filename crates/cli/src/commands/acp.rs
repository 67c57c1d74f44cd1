//! `porthole acp`.

use clap::Subcommand;
use porthole_engine::Engine;
use porthole_protocol::request::InstallAdapter;

use crate::error::Result;
use crate::output::{note, say};

#[derive(Subcommand)]
pub enum Acp {
    /// Install or update the adapter of claude or codex, from npm
    Install { name: String },
}

pub async fn run(engine: &Engine, Acp::Install { name }: Acp) -> Result<()> {
    note("Installing with npm. This downloads a few hundred MB.");
    let model = engine.call(InstallAdapter { name }).await?;
    say(format!("Installed. Choose it as the model {model}."))
}
