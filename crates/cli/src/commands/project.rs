//! `porthole project`, and following a project that has moved.

use std::path::PathBuf;

use clap::Subcommand;
use porthole_engine::Engine;
use porthole_protocol::request::MoveProject;

use crate::error::Result;
use crate::output::{note, say};

#[derive(Subcommand)]
pub enum Command {
    /// Carry a project's chats, cards, routines and trust over to its new folder. No file is moved
    Move {
        /// The path that the folder had
        old: PathBuf,
        /// The path that it has now
        new: PathBuf,
    },
}

pub async fn run(engine: &Engine, Command::Move { old, new }: Command) -> Result<()> {
    let (from, to) = (std::path::absolute(&old)?, std::path::absolute(&new)?);
    engine.call(MoveProject { from, to }).await?;
    say(format!("The project's work is now kept for {}", new.canonicalize()?.display()))
}

/// Runs before every other command, which goes on whatever becomes of this.
pub async fn follow_move(engine: &Engine) {
    let Ok(folder) = std::env::current_dir() else { return };
    match engine.app.projects.follow_move(&folder).await {
        Ok(Some(old)) => {
            note(format!("This project was at {}. Its work has followed.", old.display()))
        }
        Ok(None) => {}
        Err(failure) => note(failure),
    }
}
