//! Small JSON files in the data folder, which several processes share. These functions block.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// A file that is absent or damaged gives nothing: all that is kept so can be had again.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

/// Replaces the file whole or not at all, with one that only the user can read.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> io::Result<std::fs::File> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(value)?)?;
    Ok(draft.persist(path)?)
}
