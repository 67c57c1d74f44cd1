//! `porthole [DIR]` hands over to the window's program, so that this one links no webview.

use std::path::PathBuf;
use std::process::Command;

use crate::arguments::Window;
use crate::error::{CliError, Result};

const PROGRAM: &str = "porthole-desktop";

pub fn open(window: Window) -> Result<()> {
    if let Some(folder) = window.folder.as_ref().filter(|folder| !folder.is_dir()) {
        let name = folder.display();
        let message = format!("{name} is neither a folder nor a command. See `porthole --help`");
        return Err(CliError::Usage(message));
    }
    let mut command = Command::new(find_program()?);
    command.args(window.folder).args(window.safe_mode.then_some("--safe-mode"));
    hand_over(command)
}

/// The program beside this one comes first, since it is of the same version.
fn find_program() -> Result<PathBuf> {
    let beside = std::env::current_exe()?.with_file_name(PROGRAM);
    which::which(beside).or_else(|_| which::which(PROGRAM)).map_err(|_| {
        let remedy = "Install it beside porthole, or run `porthole serve` for a web browser";
        CliError::Failed(format!("{PROGRAM}, the window, was not found. {remedy}"))
    })
}

#[cfg(unix)]
fn hand_over(mut command: Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> Result<()> {
    Ok(command.spawn().map(drop)?)
}
