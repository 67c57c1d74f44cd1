use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

/// Opens Porthole's window.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    /// The project to open. Without one, the last is opened again.
    #[arg(value_name = "DIR")]
    project: Option<PathBuf>,
    /// Draw without the graphics card, for a window that stays blank. PORTHOLE_SAFE_MODE=1 does
    /// the same.
    #[arg(long)]
    pub safe_mode: bool,
}

impl Arguments {
    /// The project's folder, for a program that was started in `folder`.
    pub fn project_from(&self, folder: &Path) -> Result<Option<PathBuf>, clap::Error> {
        let Some(path) = &self.project else { return Ok(None) };
        let fault = match folder.join(path).canonicalize() {
            Ok(project) if project.is_dir() => return Ok(Some(project)),
            Ok(_) => "it is a file. Give the project's folder.".to_owned(),
            Err(error) => format!("{error}. Give a folder that exists."),
        };
        let message = format!("cannot open {}: {fault}", path.display());
        Err(Self::command().error(ErrorKind::ValueValidation, message))
    }
}
