//! The example project, which is built into the program.

use std::io;
use std::path::{Path, PathBuf};

use porthole_protocol::{ErrorCode, Failure};
use rust_embed::Embed;

use crate::Result;

const NAME: &str = "tea-shop";

#[derive(Embed)]
#[folder = "../../examples/tea-shop"]
#[exclude = "node_modules/*"]
#[exclude = "dist/*"]
struct Example;

/// Each copy gets a folder of its own, so that no earlier work is written over.
pub(crate) fn copy_into(parent: &Path) -> Result<PathBuf> {
    write_copy(parent).map_err(|error| {
        let folder = parent.display();
        let message = format!("The example cannot be copied to {folder}: {error}. Check the disk");
        Failure::new(ErrorCode::Files, message)
    })
}

fn write_copy(parent: &Path) -> io::Result<PathBuf> {
    std::fs::create_dir_all(parent)?;
    let mut folder = parent.join(NAME);
    let mut number = 1;
    while folder.exists() {
        number += 1;
        folder = parent.join(format!("{NAME}-{number}"));
    }
    for name in Example::iter() {
        let path = folder.join(name.as_ref());
        if let (Some(file), Some(subfolder)) = (Example::get(&name), path.parent()) {
            std::fs::create_dir_all(subfolder)?;
            std::fs::write(&path, file.data)?;
        }
    }
    Ok(folder)
}
