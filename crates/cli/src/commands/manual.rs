//! The help text, in the forms that shells and `man` read. It needs no engine and no home folder.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::error::{CliError, Result};

#[derive(Subcommand)]
pub enum Manual {
    /// Print the script that makes a shell complete these commands
    Completions { shell: Shell },
    /// Write a man page for each command
    ManPages {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

pub fn run(command: Manual) -> Result<()> {
    match command {
        Manual::Completions { shell } => {
            // The generator panics where it cannot write, as to a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "porthole", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Manual::ManPages { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), &folder))
            .map_err(|error| {
                let folder = folder.display();
                CliError::Failed(format!("Cannot write to {folder}: {error}. Name another folder"))
            }),
    }
}
